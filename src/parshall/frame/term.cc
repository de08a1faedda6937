#include "parshall/frame/term.h"

#include <algorithm>

#include "parshall/base/strings.h"

namespace parshall {
namespace {

bool IsName(const Token& token) {
  return token.kind == Token::kWord || token.kind == Token::kQuotedName;
}

bool StartsClause(const Token& token) {
  return std::ranges::any_of(
      std::initializer_list<std::string_view>{"from", "where", "group", "having", "limit", "order",
                                              "union", "except", "intersect", "into"},
      [&](std::string_view word) { return Is(token, word); });
}

/// `*` or `a.b.*`, if that is what comes.
std::optional<Syntax> ParseStar(std::string_view source, const std::vector<Token>& tokens,
                                size_t* next) {
  constexpr size_t kLongestPath = 500;
  size_t last = *next;
  while (IsName(tokens[last]) && Is(tokens[last + 1], ".")) last += 2;
  if (!Is(tokens[last], "*")) return std::nullopt;
  Syntax star{.form = Syntax::kStar, .begin = tokens[*next].begin};
  if (last - *next > 2 * kLongestPath) ErrorAt(source, star.begin, "this path has over 500 parts");
  for (size_t at = *next; at < last; at += 2) {
    Syntax part{.form = star.args.empty() ? Syntax::kColumn : Syntax::kField,
                .name = tokens[at].text};
    part.args = std::exchange(star.args, {});
    part.begin = star.begin;
    part.at = tokens[at].begin;
    part.end = tokens[at].end;
    star.args.push_back(std::move(part));
  }
  star.at = tokens[last].begin;
  star.end = tokens[last].end;
  *next = last + 1;
  return star;
}

std::string DefaultName(const Term& term, const Syntax& node) {
  if (node.form == Syntax::kColumn || node.form == Syntax::kField) return node.name;
  if (node.form == Syntax::kCast && node.args[0].form == Syntax::kColumn) return node.args[0].name;
  if (node.by_name && node.name == "window") return node.name;
  const std::string text = term.TextOf(node);
  return EqualsIgnoreCase(text, "count(*)") ? "count(1)" : text;
}

}  // namespace

bool Is(const Token& token, std::string_view word) {
  return (token.kind == Token::kWord || token.kind == Token::kSymbol) &&
         EqualsIgnoreCase(token.text, word);
}

std::string Term::TextOf(const Syntax& part) const {
  if (!source) return QuoteName(name);
  const std::string_view text = std::string_view(*source).substr(part.begin, part.end - part.begin);
  if (text.find('#') == std::string_view::npos) return std::string(text);
  // Shows `parse#7`(x) as parse(x).
  std::string shown;
  size_t copied = 0;
  const std::vector<Token> tokens = Tokenize(text);
  for (size_t i = 0; i + 1 < tokens.size(); ++i) {
    const Token& token = tokens[i];
    if (token.kind != Token::kQuotedName || !Is(tokens[i + 1], "(")) continue;
    shown += Concat(text.substr(copied, token.begin - copied),
                    token.text.substr(0, token.text.rfind('#')));
    copied = token.end;
  }
  return Concat(shown, text.substr(copied));
}

std::string Term::Describe() const {
  return has_alias ? Concat(TextOf(syntax), " AS ", QuoteName(name)) : TextOf(syntax);
}

Term ParseTerm(const std::shared_ptr<const std::string>& source, const std::vector<Token>& tokens,
               size_t* next) {
  if (std::optional<Syntax> star = ParseStar(*source, tokens, next))
    return {std::move(*star), source};
  Term term{ParseExpression(*source, tokens, next), source};
  const bool says_as = Is(tokens[*next], "as");
  if (says_as) ++*next;
  term.has_alias = IsName(tokens[*next]) && (says_as || !StartsClause(tokens[*next]));
  if (says_as && !term.has_alias) {
    ErrorAt(*source, tokens[*next].begin, "syntax error: expected a name after AS");
  }
  term.name = term.has_alias ? tokens[(*next)++].text : DefaultName(term, term.syntax);
  return term;
}

Term ParseTerm(const std::string& text) {
  const std::vector<Token> tokens = Tokenize(text);
  size_t next = 0;
  Term term = ParseTerm(std::make_shared<const std::string>(text), tokens, &next);
  if (tokens[next].kind != Token::kEnd) {
    ErrorAt(text, tokens[next].begin,
            "syntax error: expected the end but found " + Quoted(tokens[next].text));
  }
  return term;
}

Term InputTerm(int column, const std::string& name) {
  return {.syntax = {.form = Syntax::kInput, .name = name, .value = int64_t{column}}, .name = name};
}

void MakeInput(Syntax& node, int64_t column) {
  node = {.form = Syntax::kInput,
          .name = node.name,
          .value = column,
          .label = node.label,
          .begin = node.begin,
          .end = node.end,
          .at = node.at};
}

void ForEachChild(Syntax& node, const std::function<void(Syntax&)>& visit) {
  for (Syntax& arg : node.args) visit(arg);
  if (!node.filter) return;
  Syntax filter = *node.filter;
  visit(filter);
  node.filter = std::make_shared<const Syntax>(std::move(filter));
}

bool Contains(const Syntax& node, const std::function<bool(const Syntax&)>& test) {
  return test(node) || (node.filter && Contains(*node.filter, test)) ||
         std::ranges::any_of(node.args, [&](const Syntax& arg) { return Contains(arg, test); });
}

}  // namespace parshall
