#include <algorithm>
#include <initializer_list>
#include <set>
#include <utility>

#include "parshall/base/calendar.h"
#include "parshall/base/error.h"
#include "parshall/base/strings.h"
#include "parshall/expr/nanoseconds.h"
#include "parshall/expr/parse/lexer.h"
#include "parshall/expr/parse/literals.h"
#include "parshall/expr/parse/path.h"
#include "parshall/expr/parse/syntax.h"
#include "parshall/expr/parse/types.h"

namespace parshall {
namespace {

// Parsing, binding and evaluation all recurse, so these bound the stack.
constexpr int kDeepestBrackets = 100;
constexpr int kDeepestTree = 500;

/// Recursive descent, one method for each of Spark's precedence levels, loosest first.
class Parser {
 public:
  Parser(std::string_view source, const std::vector<Token>& tokens, size_t next)
      : source_(source), tokens_(tokens), next_(next) {}

  Syntax Part(size_t* next) {
    Syntax expression = Expression();
    *next = next_;
    return expression;
  }

  Syntax Whole() {
    Syntax expression = Expression();
    if (Peek().kind != Token::kEnd) Expected("an operator or the end");
    return expression;
  }

 private:
  using Words = std::initializer_list<std::string_view>;

  const Token& Peek(size_t ahead = 0) const {
    return tokens_[std::min(next_ + ahead, tokens_.size() - 1)];
  }
  const Token& Take() { return tokens_[next_++]; }

  bool Sees(Words words, size_t ahead = 0) const {
    const Token& token = Peek(ahead);
    return (token.kind == Token::kWord || token.kind == Token::kSymbol) &&
           std::ranges::any_of(words,
                               [&](auto word) { return EqualsIgnoreCase(token.text, word); });
  }
  bool Skip(std::string_view word) { return Sees({word}) && ++next_ > 0; }
  void Expect(std::string_view word) {
    if (!Skip(word)) Expected(IsLetter(word[0]) ? Upper(word) : Quoted(word));
  }
  [[noreturn]] void Expected(const std::string& what) const {
    const Token& token = Peek();
    const std::string found = token.kind == Token::kEnd ? "the end" : Quoted(token.text);
    ErrorAt(source_, token.begin, Concat("syntax error: expected ", what, " but found ", found));
  }

  /// A node that points at `token` and extends to the last token taken.
  Syntax Node(Syntax::Form form, const Token& token, std::string name,
              std::vector<Syntax> args = {}) const {
    Syntax node{.form = form, .name = std::move(name), .args = std::move(args)};
    node.begin = node.at = token.begin;
    node.end = tokens_[next_ - 1].end;
    for (const Syntax& arg : node.args) {
      node.begin = std::min(node.begin, arg.begin);
      StandOver(arg, &node);
    }
    return node;
  }

  void StandOver(const Syntax& child, Syntax* node) const {
    node->depth = std::max(node->depth, child.depth + 1);
    if (node->depth > kDeepestTree) {
      ErrorAt(source_, node->at, "the expression is over 500 operations deep; use IN for a list");
    }
  }

  template <class... Args>
  Syntax Call(const Token& token, std::string name, Args... args) const {
    std::vector<Syntax> list;
    (list.push_back(std::move(args)), ...);
    return Node(Syntax::kCall, token, std::move(name), std::move(list));
  }

  template <class Make>
  Syntax Literal(const Token& token, Make make) const {
    Syntax node = Node(Syntax::kLiteral, token, "");
    try {
      Constant constant = make();
      node.value = std::move(constant.value);
      node.type = constant.type;
    } catch (const Error& error) {
      ErrorAt(source_, token.begin, error.what());
    }
    return node;
  }
  Syntax Literal(const Token& token, Scalar value, Kind kind) const {
    return Literal(token, [&] { return Constant{value, kind}; });
  }

  Syntax Nested(Syntax (Parser::*parse)()) {
    if (++nesting_ > kDeepestBrackets) {
      ErrorAt(source_, Peek().begin, "the expression is nested over 100 levels deep");
    }
    Syntax node = (this->*parse)();
    --nesting_;
    return node;
  }

  Syntax Chain(Words operators, Syntax (Parser::*operand)()) {
    Syntax left = (this->*operand)();
    while (Sees(operators)) {
      const Token& token = Take();
      Syntax right = (this->*operand)();
      left = Call(token, Lower(token.text), std::move(left), std::move(right));
    }
    return left;
  }

  Syntax Expression() { return Nested(&Parser::Or); }
  Syntax Or() { return Chain({"or"}, &Parser::And); }
  Syntax And() { return Chain({"and"}, &Parser::Not); }
  Syntax Not() {
    if (!Sees({"not", "!"})) return Predicate();
    const Token& token = Take();
    return Call(token, "not", Nested(&Parser::Not));
  }

  Syntax Predicate() {
    Syntax value = Comparison();
    if (Sees({"is"})) return Is(std::move(value));
    const bool negated = Sees({"not"});
    if (!Sees({"between", "in", "like", "ilike", "rlike", "regexp"}, negated ? 1 : 0)) return value;
    Skip("not");
    const Token& token = Take();
    const std::string name = Lower(token.text);
    std::vector<Syntax> args;
    args.push_back(std::move(value));
    if (name == "in") {
      Expect("(");
      List(&args);
      Expect(")");
    } else {
      args.push_back(Comparison());
      if (name == "between") Expect("and");
      if (name == "between" || (name.ends_with("ike") && name != "rlike" && Skip("escape"))) {
        args.push_back(Comparison());
      }
    }
    Syntax test = Node(Syntax::kCall, token, name, std::move(args));
    return negated ? Call(token, "not", std::move(test)) : std::move(test);
  }

  Syntax Is(Syntax value) {
    const Token& token = Take();
    bool negated = Skip("not");
    if (Skip("null") || Skip("unknown")) {
      return Call(token, negated ? "isnotnull" : "isnull", std::move(value));
    }
    Syntax other;
    if (Sees({"true", "false"})) {
      other = Primary();
    } else {
      if (!Skip("distinct")) Expected("NULL, TRUE, FALSE or DISTINCT FROM");
      Expect("from");
      other = Comparison();
      negated = !negated;
    }
    Syntax same = Call(token, "<=>", std::move(value), std::move(other));
    return negated ? Call(token, "not", std::move(same)) : std::move(same);
  }

  Syntax Comparison() {
    return Chain({"=", "==", "<>", "!=", "<", "<=", ">", ">=", "<=>"}, &Parser::BitOr);
  }
  Syntax BitOr() { return Chain({"|"}, &Parser::BitXor); }
  Syntax BitXor() { return Chain({"^"}, &Parser::BitAnd); }
  Syntax BitAnd() { return Chain({"&"}, &Parser::Sum); }
  Syntax Sum() { return Chain({"+", "-", "||"}, &Parser::Product); }
  Syntax Product() { return Chain({"*", "/", "%", "div"}, &Parser::Signed); }

  Syntax Signed() {
    // The sign belongs to a number, or the least bigint could not be written.
    if (!Sees({"-", "+"}) || (Sees({"-"}) && Peek(1).kind == Token::kNumber)) return Postfix();
    const Token& token = Take();
    return Call(token, token.text == "-" ? "negative" : "positive", Nested(&Parser::Signed));
  }

  Syntax Postfix() {
    Syntax value = Primary();
    while (Sees({".", "::", "["})) {
      const Token& token = Take();
      if (token.text == "[") {
        if (Sees({"]"}))
          ErrorAt(source_, token.begin,
                  "[] stands only in a check's column; here use forall or exists");
        Syntax index = Expression();
        Expect("]");
        value = Call(token, std::string(kSubscriptCall), std::move(value), std::move(index));
        continue;
      }
      if (token.text == "::") {
        value = Cast(token, "cast", std::move(value));
        continue;
      }
      if (!SeesName()) Expected("a field name");
      const Token& field = Take();
      value = Call(field, field.text, std::move(value));
      value.form = Syntax::kField;
    }
    return value;
  }

  Syntax Primary() {
    const Token& token = Peek();
    if (token.kind == Token::kNumber || (Sees({"-"}) && Peek(1).kind == Token::kNumber)) {
      const std::string text = SignedNumber();
      return Literal(token, [&] { return NumberLiteral(text); });
    }
    if (token.kind == Token::kString) {
      std::string text;
      while (Peek().kind == Token::kString) text += Take().text;
      Syntax literal = Literal(token, text, Kind::kString);
      literal.double_quoted = source_[token.begin] == '"';
      return literal;
    }
    if (Skip("(")) {
      Syntax inner = Expression();
      Expect(")");
      inner.begin = token.begin;
      inner.end = tokens_[next_ - 1].end;
      return inner;
    }
    if (Sees({":"}) && Peek(1).kind == Token::kWord && Peek(1).begin == token.end) {
      Take();
      return Node(Syntax::kParameter, token, Take().text);
    }
    if (token.kind == Token::kQuotedName) {
      Take();
      return Skip("(") ? Function(token, Lower(token.text)) : Name(token);
    }
    if (token.kind != Token::kWord || Sees({"and", "or", "when", "then", "else"})) {
      Expected("a value");
    }
    return Word();
  }

  Syntax Word() {
    const Token& token = Take();
    const std::string word = Lower(token.text);
    if (word == "null") return Literal(token, {}, Kind::kNull);
    if (word == "true" || word == "false") return Literal(token, word == "true", Kind::kBoolean);
    if (word == "case") return Case(token);
    if (word == "select") ErrorAt(source_, token.begin, "subqueries are not supported");
    if (Skip("(")) return Function(token, word);
    if (word == "current_date" || word == "current_timestamp") return Call(token, word);
    if (word == "interval" && (Peek().kind == Token::kString || SeesAmountAndUnit())) {
      return Interval(token);
    }
    if ((word == "date" || word == "timestamp") && Peek().kind == Token::kString) {
      const auto parse = word == "date" ? ParseDate : ParseTimestamp;
      const std::string text = Take().text;
      const std::optional<int64_t> value = parse(text, DateSyntax::kCast);
      if (!value) ErrorAt(source_, token.begin, "this is not a valid " + word);
      // A literal would lose these digits.
      if (NanosPastMicros(text) != 0) return Call(token, word, Literal(token, text, Kind::kString));
      return Literal(token, *value, word == "date" ? Kind::kDate : Kind::kTimestamp);
    }
    return Name(token);
  }

  /// A lambda's variable hides a column of its name.
  Syntax Name(const Token& token) const {
    if (std::ranges::count(variables_, Lower(token.text)) == 0)
      return Node(Syntax::kColumn, token, token.text);
    Syntax variable = Call(token, std::string(kVariableCall));
    variable.value = Lower(token.text);
    return variable;
  }

  bool SeesLambda() const {
    if (!Sees({"("})) return SeesName() && Sees({"->"}, 1);
    size_t ahead = 2;
    while (Sees({","}, ahead)) ahead += 2;
    return Sees({")"}, ahead) && Sees({"->"}, ahead + 1);
  }

  Syntax Lambda() {
    const size_t outer = variables_.size();
    std::vector<Syntax> args(1);
    const bool is_list = Skip("(");
    do {
      const std::string name = Lower(Peek().text);
      if (!SeesName() || (args.size() > 1 && name == variables_.back()))
        Expected("the name of a new variable");
      if (args.size() > 2) Expected("at most two variables");
      variables_.push_back(name);
      args.push_back(Name(Take()));
    } while (is_list && Skip(","));
    if (is_list) Expect(")");
    const Token& arrow = Take();
    args[0] = Expression();
    variables_.resize(outer);
    return Node(Syntax::kCall, arrow, std::string(kLambdaCall), std::move(args));
  }

  std::string SignedNumber() {
    const std::string sign = Skip("-") ? "-" : "";
    return sign + Take().text;
  }

  bool SeesAmountAndUnit() const {
    const size_t at = Sees({"-"}) ? 1 : 0;
    return (Peek(at).kind == Token::kNumber || Peek(at).kind == Token::kString) &&
           Peek(at + 1).kind == Token::kWord && IsIntervalUnit(Peek(at + 1).text);
  }

  Syntax Interval(const Token& token) {
    std::string text = SeesAmountAndUnit() ? "" : Take().text;
    while (SeesAmountAndUnit()) {
      const std::string amount = SignedNumber();
      const std::string unit = Take().text;
      if (text.empty() && Skip("to")) {
        if (Peek().kind != Token::kWord) Expected("a unit");
        const std::string last = Take().text;
        return Literal(token, [&] { return IntervalLiteral(amount, unit, last); });
      }
      text += Concat(" ", amount, " ", unit);
    }
    return Literal(token, [&] { return IntervalLiteral(text); });
  }

  /// The arguments are each condition and its result, then the ELSE.
  Syntax Case(const Token& token) {
    std::vector<Syntax> args;
    const bool has_subject = !Sees({"when"});
    if (has_subject) args.push_back(Expression());
    do {
      Expect("when");
      args.push_back(Expression());
      Expect("then");
      args.push_back(Expression());
    } while (Sees({"when"}));
    args.push_back(Skip("else") ? Expression() : Literal(token, {}, Kind::kNull));
    Expect("end");
    return Node(Syntax::kCall, token, has_subject ? "case of" : "case when", std::move(args));
  }

  Syntax Cast(const Token& token, const std::string& name, Syntax value) {
    const std::optional<Type> type =
        TakeType(tokens_, &next_, [this](const std::string& what) { Expected(what); });
    if (!type) Expected("a type such as INT, DOUBLE, DECIMAL(10,2), STRING or DATE");
    if (token.text != "::") Expect(")");
    Syntax cast = Call(token, name, std::move(value));
    cast.form = Syntax::kCast;
    cast.type = *type;
    return cast;
  }

  void List(std::vector<Syntax>* args) {
    do {
      args->push_back(Expression());
    } while (Skip(","));
  }

  bool SeesName() const { return Peek().kind == Token::kWord || Peek().kind == Token::kQuotedName; }

  void Arguments(std::vector<Syntax>* args) {
    std::set<std::string_view> labels;
    do {
      const Token& first = Peek();
      const bool labelled = SeesName() && Sees({"=>"}, 1);
      if (labelled) next_ += 2;
      if (labelled ? !labels.insert(first.text).second : !labels.empty()) {
        ErrorAt(source_, first.begin, "named arguments come last, and each name once");
      }
      args->push_back(SeesLambda() ? Lambda() : Expression());
      if (labelled) args->back().label = first.text;
    } while (Skip(","));
  }

  /// The arguments of struct(a, b + 1 AS c) as those of named_struct.
  void Members(std::vector<Syntax>* args) {
    do {
      const Token& first = Peek();
      Syntax value = Expression();
      const bool has_name = value.form == Syntax::kColumn || value.form == Syntax::kField;
      std::string name = has_name ? value.name : "col" + std::to_string(args->size() / 2 + 1);
      if (value.name == kVariableCall && !has_name) name = first.text;
      if (Skip("as")) {
        if (!SeesName()) Expected("a field name");
        name = Take().text;
      }
      args->push_back(Literal(first, name, Kind::kString));
      args->push_back(std::move(value));
    } while (Skip(","));
  }

  /// The first of the three arguments of timestampadd(HOUR, 1, at) and its kin is a bare word.
  void ReadUnit(std::string_view name, std::vector<Syntax>* args) const {
    const Words takers = {"timestampadd", "dateadd",   "date_add", "timestampdiff",
                          "datediff",     "date_diff", "timediff"};
    if (args->size() != 3 || std::ranges::count(takers, name) == 0) return;
    Syntax& unit = args->front();
    if (unit.form != Syntax::kColumn) {
      ErrorAt(source_, unit.begin, "expected a unit such as DAY or HOUR, without quotes");
    }
    unit.form = Syntax::kLiteral;
    unit.type = Kind::kString;
    unit.value = std::exchange(unit.name, {});
  }

  Syntax Function(const Token& token, const std::string& name) {
    if (name == "cast" || name == "try_cast") {
      Syntax value = Expression();
      Expect("as");
      return Cast(token, name, std::move(value));
    }
    std::vector<Syntax> args;
    const bool distinct = Skip("distinct");
    if (name == "extract" && Peek().kind == Token::kWord) {
      const Token& part = Take();
      args.push_back(Literal(part, part.text, Kind::kString));
      Expect("from");
      args.push_back(Expression());
    } else if (Sees({"*"})) {
      args.push_back(Node(Syntax::kStar, Take(), "*"));
    } else if (!Sees({")"})) {
      name == "struct" ? Members(&args) : Arguments(&args);
    }
    Expect(")");
    ReadUnit(name, &args);
    std::shared_ptr<const Syntax> filter;
    if (Skip("filter")) {
      Expect("(");
      Expect("where");
      filter = std::make_shared<const Syntax>(Expression());
      Expect(")");
    }
    if (Sees({"over"})) ErrorAt(source_, Peek().begin, "window functions are not supported");
    Syntax call =
        Node(Syntax::kCall, token, name == "struct" ? "named_struct" : name, std::move(args));
    call.by_name = true;
    call.distinct = distinct;
    if (filter) StandOver(*filter, &call);
    call.filter = std::move(filter);
    return call;
  }

  std::string_view source_;
  const std::vector<Token>& tokens_;
  size_t next_;
  int nesting_ = 0;
  /// Those of the lambdas around the next token, in lower case.
  std::vector<std::string> variables_;
};

}  // namespace

Syntax ParseExpression(std::string_view source) {
  return Parser(source, Tokenize(source), 0).Whole();
}

Syntax ParseExpression(std::string_view source, const std::vector<Token>& tokens, size_t* next) {
  return Parser(source, tokens, *next).Part(next);
}

bool SameSyntax(const Syntax& a, const Syntax& b) {
  const auto same_argument = [](const Syntax& x, const Syntax& y) {
    return x.label == y.label && SameSyntax(x, y);
  };
  return a.form == b.form && (a.form == Syntax::kInput || a.name == b.name) && a.value == b.value &&
         a.type == b.type && a.distinct == b.distinct &&
         (a.filter && b.filter ? SameSyntax(*a.filter, *b.filter) : a.filter == b.filter) &&
         std::ranges::equal(a.args, b.args, same_argument);
}

}  // namespace parshall
