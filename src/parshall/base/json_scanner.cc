#include "parshall/base/json_scanner.h"

#include "parshall/base/strings.h"
#include "parshall/base/utf8.h"

namespace parshall {

bool JsonScanner::Scan(std::string_view text, JsonKind kind, const Visit& visit) {
  text_ = text;
  at_ = 0;
  const bool object = kind == JsonKind::kObject;
  if (Peek() != (object ? '{' : '[')) return Expected(object ? "an object" : "an array");
  if (!Container(object ? '}' : ']', 0, &visit)) return false;
  Peek();
  return at_ == text_.size() || Expected("nothing more");
}

std::string JsonScanner::problem() const {
  return Concat("expected ", expected_,
                at_ < text_.size() ? " at " + Quoted(text_.substr(at_)) : " but the text ends");
}

bool JsonScanner::Container(char close, int depth, const Visit* visit) {
  constexpr int kDeepest = 200;
  if (depth >= kDeepest) return Expected("at most 200 levels of nesting");
  const auto take = [this](char c) { return Peek() == c && ++at_ > 0; };
  ++at_;
  if (take(close)) return true;
  do {
    std::string_view key;
    if (close == '}') {
      if (Peek() != '"') return Expected("a quoted key");
      if (!ReadString(visit != nullptr, &key)) return false;
      if (!take(':')) return Expected("a colon");
    }
    JsonValue value;
    if (!ReadValue(depth, visit != nullptr, &value)) return false;
    if (visit != nullptr) (*visit)(key, value);
  } while (take(','));
  return take(close) || Expected(close == '}' ? "a comma or }" : "a comma or ]");
}

bool JsonScanner::ReadValue(int depth, bool wanted, JsonValue* value) {
  const char first = Peek();
  const size_t start = at_;
  if (first == '"') {
    value->kind = JsonKind::kString;
    return ReadString(wanted, &value->text);
  }
  if (first == '{' || first == '[') {
    value->kind = first == '{' ? JsonKind::kObject : JsonKind::kArray;
    if (!Container(first == '{' ? '}' : ']', depth + 1, nullptr)) return false;
  } else if (ReadNumber()) {
    value->kind = JsonKind::kNumber;
  } else if (Skip("true") || Skip("false")) {
    value->kind = JsonKind::kBoolean;
  } else if (!Skip("null")) {
    return Expected("a value");
  }
  value->text = text_.substr(start, at_ - start);
  return true;
}

bool JsonScanner::ReadString(bool wanted, std::string_view* content) {
  std::string decoded;
  bool escaped = false;
  size_t start = ++at_;
  while (at_ < text_.size() && text_[at_] != '"') {
    if (text_[at_++] != '\\') continue;
    escaped = true;
    decoded += text_.substr(start, at_ - 1 - start);
    if (!ReadEscape(&decoded)) return Expected("a valid escape");
    start = at_;
  }
  if (at_ == text_.size()) return Expected("a closing quote");
  *content = text_.substr(start, at_++ - start);
  if (escaped && wanted) *content = unescaped_.emplace_back(Concat(decoded, *content));
  return true;
}

bool JsonScanner::ReadEscape(std::string* decoded) {
  if (Skip("u")) {
    const int64_t character = ReadUnicodeEscape(text_, &at_);
    if (character < 0) return false;
    const bool lone_surrogate = character >= 0xD800 && character <= 0xDFFF;
    AppendUtf8(lone_surrogate ? 0xFFFD : character, decoded);
    return true;
  }
  constexpr std::string_view kLetters = "\"\\/bfnrt";
  constexpr std::string_view kMeanings = "\"\\/\b\f\n\r\t";
  const size_t found = at_ < text_.size() ? kLetters.find(text_[at_]) : std::string_view::npos;
  if (found == std::string_view::npos) return false;
  *decoded += kMeanings[found];
  ++at_;
  return true;
}

bool JsonScanner::ReadNumber() {
  const size_t start = at_;
  const auto digits = [this] {
    const size_t from = at_;
    while (at_ < text_.size() && IsDigit(text_[at_])) ++at_;
    return at_ > from;
  };
  const auto exponent = [&] {
    if (!Skip("+")) Skip("-");
    return digits();
  };
  Skip("-");
  if (digits()) {
    if ((!Skip(".") || digits()) && (!(Skip("e") || Skip("E")) || exponent())) return true;
  } else if (Skip("NaN") || Skip("Infinity")) {  // Not JSON, but Python writes them.
    return true;
  }
  at_ = start;
  return false;
}

bool JsonScanner::Skip(std::string_view word) {
  const bool found = text_.substr(at_).starts_with(word);
  if (found) at_ += word.size();
  return found;
}

char JsonScanner::Peek() {
  for (; at_ < text_.size(); ++at_) {
    const char c = text_[at_];
    if (c != ' ' && c != '\t' && c != '\r' && c != '\n') return c;
  }
  return '\0';
}

bool JsonScanner::Expected(const char* what) {
  expected_ = what;
  return false;
}

}  // namespace parshall
