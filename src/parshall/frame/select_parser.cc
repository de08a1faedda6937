#include <algorithm>
#include <array>

#include "parshall/base/number.h"
#include "parshall/base/strings.h"
#include "parshall/frame/select.h"

namespace parshall {
namespace {

/// The word that starts a clause, and the clause's name.
constexpr std::array<std::pair<std::string_view, std::string_view>, 27> kRefused = {{
    {"join", "JOIN"},
    {"inner", "JOIN"},
    {"left", "JOIN"},
    {"right", "JOIN"},
    {"full", "JOIN"},
    {"cross", "JOIN"},
    {"natural", "JOIN"},
    {"semi", "JOIN"},
    {"anti", "JOIN"},
    {"order", "ORDER BY"},
    {"sort", "SORT BY"},
    {"cluster", "CLUSTER BY"},
    {"distribute", "DISTRIBUTE BY"},
    {"union", "UNION"},
    {"intersect", "INTERSECT"},
    {"except", "EXCEPT"},
    {"minus", "MINUS"},
    {"offset", "OFFSET"},
    {"lateral", "LATERAL"},
    {"pivot", "PIVOT"},
    {"unpivot", "UNPIVOT"},
    {"tablesample", "TABLESAMPLE"},
    {"qualify", "QUALIFY"},
    {"window", "WINDOW"},
    {"with", "WITH"},
    {"into", "INTO"},
    {"grouping", "GROUPING SETS"},
}};

class SelectParser {
 public:
  explicit SelectParser(const std::string& query)
      : source_(std::make_shared<const std::string>(query)), tokens_(Tokenize(query)) {}

  Select Parse() {
    RefuseNestedParts();
    if (!Is(Peek(), "select") && Peek().kind == Token::kWord) Refuse(Upper(Peek().text));
    Expect("select");
    if (Is(Peek(), "distinct")) Refuse("SELECT DISTINCT");
    Skip("all");
    Select select;
    do {
      if (Is(Peek(), "from")) Expected("a value");
      select.columns.push_back(ParseTerm(source_, tokens_, &next_));
    } while (Skip(","));
    if (Peek().kind == Token::kEnd) Refuse("SELECT without FROM");
    Expect("from");
    From(&select);
    if (Skip("where")) select.where = Expression();
    if (Skip("group")) GroupBy(&select);
    if (Skip("having")) select.having = Expression();
    if (Skip("limit") && !Skip("all")) {
      if (Peek().kind == Token::kNumber) select.limit = ParseInteger(Peek().text);
      if (!select.limit) Expected("a whole number");
      ++next_;
    }
    if (Skip(";") && Peek().kind != Token::kEnd) Refuse("a second statement");
    if (Peek().kind != Token::kEnd) Expected("the end");
    return select;
  }

 private:
  const Token& Peek() const { return tokens_[next_]; }
  bool Skip(std::string_view word) { return Is(Peek(), word) && ++next_ > 0; }
  void Expect(std::string_view word) {
    if (!Skip(word)) Expected(Upper(word));
  }
  const auto* Refused() const {
    return std::ranges::find_if(kRefused, [&](auto& entry) { return Is(Peek(), entry.first); });
  }

  [[noreturn]] void Refuse(std::string_view what) const {
    ErrorAt(*source_, Peek().begin,
            Concat(what,
                   " is not supported, only SELECT from one view with WHERE, GROUP BY, HAVING "
                   "and LIMIT; do the rest in DuckDB or Spark, and pass the result here"));
  }
  [[noreturn]] void Expected(const std::string& what) const {
    if (Refused() != kRefused.end()) Refuse(Refused()->second);
    const std::string found = Peek().kind == Token::kEnd ? "the end" : Quoted(Peek().text);
    ErrorAt(*source_, Peek().begin, Concat("syntax error: expected ", what, " but found ", found));
  }

  /// Refuses the SQL that lies inside an expression, whose own parser knows nothing of queries.
  void RefuseNestedParts() {
    if (!Is(Peek(), "select")) return;
    for (next_ = 1; Peek().kind != Token::kEnd; ++next_) {
      const Token& before = tokens_[next_ - 1];
      const bool opens = Is(tokens_[next_ + 1], "(");
      if (Is(before, "(") && Is(Peek(), "select")) Refuse("a subquery");
      if (Is(before, ")") && Is(Peek(), "over")) Refuse("a window function (OVER)");
      if (opens && (Is(Peek(), "rollup") || Is(Peek(), "cube"))) Refuse(Upper(Peek().text));
      if (Is(Peek(), "grouping") && Is(tokens_[next_ + 1], "sets")) Refuse("GROUPING SETS");
      if (Is(before, "with") && (Is(Peek(), "rollup") || Is(Peek(), "cube")))
        Refuse(Upper(Peek().text));
    }
    next_ = 0;
  }

  bool SeesName() const {
    const bool starts_clause = Refused() != kRefused.end() || Is(Peek(), "where") ||
                               Is(Peek(), "group") || Is(Peek(), "having") || Is(Peek(), "limit");
    return Peek().kind == Token::kQuotedName || (Peek().kind == Token::kWord && !starts_clause);
  }

  void From(Select* select) {
    if (Is(Peek(), "values")) Refuse("VALUES");
    if (Peek().kind != Token::kWord && Peek().kind != Token::kQuotedName) Expected("a view's name");
    select->view = tokens_[next_++];
    if (Is(Peek(), "(")) Refuse("a table function");
    if (Is(Peek(), ".")) Refuse("a table in a catalog");
    if (Skip("as") && !SeesName()) Expected("a name");
    select->qualifier = SeesName() ? tokens_[next_++].text : select->view.text;
    if (Is(Peek(), ",")) Refuse("JOIN");
  }

  void GroupBy(Select* select) {
    Expect("by");
    select->group_by_all = Skip("all");
    if (select->group_by_all) return;
    do {
      Term& key = select->keys.emplace_back(Expression());
      key.name =
          ParseTerm(source_->substr(key.syntax.begin, key.syntax.end - key.syntax.begin)).name;
    } while (Skip(","));
  }

  Term Expression() { return {ParseExpression(*source_, tokens_, &next_), source_}; }

  std::shared_ptr<const std::string> source_;
  std::vector<Token> tokens_;
  size_t next_ = 0;
};

}  // namespace

Select ParseSelect(const std::string& query) { return SelectParser(query).Parse(); }

}  // namespace parshall
