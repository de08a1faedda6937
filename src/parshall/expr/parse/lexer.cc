#include "parshall/expr/parse/lexer.h"

#include <algorithm>

#include "parshall/base/error.h"
#include "parshall/base/strings.h"
#include "parshall/base/utf8.h"

namespace parshall {
namespace {

bool IsWordChar(char c) { return IsLetter(c) || IsDigit(c) || c == '_' || (c & 0x80) != 0; }

class Lexer {
 public:
  explicit Lexer(std::string_view source) : source_(source) {}

  Token Next(bool after_name) {
    SkipBlanks();
    Token token{.begin = at_};
    const char first = Peek();
    if (at_ == source_.size()) {
      token.kind = Token::kEnd;
    } else if (first == '`') {
      token.kind = Token::kQuotedName;
      token.text = Delimited(/*escapes=*/false);
    } else if (IsQuote(first) || ((first | 0x20) == 'r' && IsQuote(Peek(1)))) {
      at_ += IsQuote(first) ? 0 : 1;
      token.kind = Token::kString;
      token.text = Delimited(/*escapes=*/IsQuote(first));
    } else {
      token.kind = Bare(after_name);
      token.text = source_.substr(token.begin, at_ - token.begin);
    }
    token.end = at_;
    return token;
  }

 private:
  static bool IsQuote(char c) { return c == '\'' || c == '"'; }
  char Peek(size_t ahead = 0) const {
    return at_ + ahead < source_.size() ? source_[at_ + ahead] : '\0';
  }
  std::string_view Rest() const { return source_.substr(at_); }
  void SkipWhile(bool (*test)(char)) {
    while (test(Peek())) ++at_;
  }

  void SkipBlanks() {
    while (true) {
      SkipWhile([](char c) { return c == ' ' || (c >= '\t' && c <= '\r'); });
      if (Rest().starts_with("--")) {
        at_ = std::min(source_.find('\n', at_), source_.size());
      } else if (Rest().starts_with("/*")) {
        const size_t end = source_.find("*/", at_ + 2);
        if (end == std::string_view::npos) ErrorAt(source_, at_, "this comment is never closed");
        at_ = end + 2;
      } else {
        return;
      }
    }
  }

  Token::Kind Bare(bool after_name) {
    if (IsDigit(Peek()) || (Peek() == '.' && IsDigit(Peek(1)) && !after_name)) return Number();
    if (IsWordChar(Peek())) {
      SkipWhile(IsWordChar);
      return Token::kWord;
    }
    for (const std::string_view symbol :
         {"<=>", "<=", ">=", "<>", "!=", "==", "||", "::", "=>", "->"}) {
      if (Rest().starts_with(symbol)) {
        at_ += symbol.size();
        return Token::kSymbol;
      }
    }
    ++at_;
    return Token::kSymbol;
  }

  /// A word may start with digits, as 2nd_name does.
  Token::Kind Number() {
    SkipWhile(IsDigit);
    if (Peek() == '.') {
      ++at_;
      SkipWhile(IsDigit);
    }
    const size_t sign = Peek(1) == '+' || Peek(1) == '-' ? 1 : 0;
    if ((Peek() | 0x20) == 'e' && IsDigit(Peek(1 + sign))) {
      at_ += 1 + sign;
      SkipWhile(IsDigit);
    }
    const size_t start = at_;
    SkipWhile(IsWordChar);
    const std::string suffix = Lower(source_.substr(start, at_ - start));
    for (const std::string_view known : {"", "l", "s", "y", "d", "f", "bd"}) {
      if (suffix == known) return Token::kNumber;
    }
    return Token::kWord;
  }

  std::string Delimited(bool escapes) {
    const size_t start = at_;
    const char quote = source_[at_++];
    std::string text;
    while (at_ < source_.size()) {
      const char c = source_[at_++];
      if (c == quote && Peek() != quote) return text;
      if (c == '\\' && escapes && at_ < source_.size()) {
        Escape(&text);
      } else {
        at_ += c == quote ? 1 : 0;
        text += c;
      }
    }
    ErrorAt(source_, start, "this quote is never closed");
  }

  void Escape(std::string* text) {
    constexpr std::string_view kLetters = "0bnrtZ";
    constexpr std::string_view kMeanings("\0\b\n\r\t\x1A", 6);
    const char c = source_[at_++];
    const auto octal = [](char digit) { return digit >= '0' && digit <= '7'; };
    int64_t character = c == 'u' ? ReadUnicodeEscape(source_, &at_) : -1;
    if (c == 'U') {
      character = ParseHex(Rest(), 8);
      if (character >= 0) at_ += 8;
    }
    if ((c == '0' || c == '1') && octal(Peek()) && octal(Peek(1))) {
      character = (c - '0') * 64 + (Peek() - '0') * 8 + (Peek(1) - '0');
      at_ += 2;
    }
    if (character >= 0) {
      AppendUtf8(character, text);
    } else if (kLetters.find(c) != std::string_view::npos) {
      *text += kMeanings[kLetters.find(c)];
    } else {
      if (c == '%' || c == '_') *text += '\\';  // Kept for LIKE.
      *text += c;
    }
  }

  std::string_view source_;
  size_t at_ = 0;
};

}  // namespace

std::vector<Token> Tokenize(std::string_view source) {
  // Each token costs some hundred bytes by the time that it is bound.
  constexpr size_t kLongestSource = 4 << 20;
  if (source.size() > kLongestSource) {
    ErrorAt(source, 0, "this text is over 4 MB long; for a long list, use a foreign_key check");
  }
  Lexer lexer(source);
  std::vector<Token> tokens;
  bool after_name = false;
  do {
    const Token& token = tokens.emplace_back(lexer.Next(after_name));
    after_name = (token.kind == Token::kWord || token.kind == Token::kQuotedName) &&
                 source.substr(token.end).starts_with('.');
  } while (tokens.back().kind != Token::kEnd);
  return tokens;
}

void ErrorAt(std::string_view source, size_t offset, const std::string& message) {
  constexpr size_t kContext = 60;
  size_t begin = offset;
  while (begin > 0 && source[begin - 1] != '\n' &&
         (offset - begin < kContext || IsContinuation(source[begin]))) {
    --begin;
  }
  const std::string_view before = source.substr(begin, offset - begin);
  std::string_view after = source.substr(offset, source.find('\n', offset) - offset);
  after = after.substr(0, SkipCharacters(after, kContext));
  std::string line = Concat(before, after);
  std::ranges::replace(line, '\t', ' ');
  throw Error(ErrorKind::kSuite, Concat(message, "\n  ", line, "\n  ",
                                        std::string(CountCharacters(before), ' '), "^"));
}

std::string QuoteName(std::string_view name) {
  if (!name.empty() && !IsDigit(name[0]) && std::ranges::all_of(name, IsWordChar)) {
    return std::string(name);
  }
  std::string quoted = "`";
  for (const char c : name) quoted.append(c == '`' ? 2 : 1, c);
  return quoted + "`";
}

}  // namespace parshall
