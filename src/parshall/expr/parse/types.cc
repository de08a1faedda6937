#include "parshall/expr/parse/types.h"

#include <arrow/type.h>

#include <algorithm>
#include <map>
#include <vector>

#include "parshall/base/error.h"
#include "parshall/base/number.h"
#include "parshall/base/strings.h"
#include "parshall/types/to_arrow.h"

namespace parshall {
namespace {

struct TypeParser {
  using Words = std::initializer_list<std::string_view>;
  static constexpr int kDeepest = 100;

  bool Sees(Words words, size_t ahead = 0) const {
    const Token& token = tokens[std::min(next + ahead, tokens.size() - 1)];
    return token.kind != Token::kString && token.kind != Token::kQuotedName &&
           std::ranges::any_of(words,
                               [&](auto word) { return EqualsIgnoreCase(token.text, word); });
  }
  bool Skip(Words words) const { return Sees(words) && ++next > 0; }
  void Expect(Words words) const {
    if (!Skip(words)) fail(Quoted(*words.begin()));
  }

  int Number(int least, int most) const {
    const int64_t value = ParseInteger(tokens[next].text).value_or(-1);
    if (value < least || value > most)
      fail(Concat("a number from ", std::to_string(least), " to ", std::to_string(most)));
    ++next;
    return static_cast<int>(value);
  }

  std::optional<Type> Castable() const {
    std::optional<Type> type = TypeNamed(tokens[next].text);
    next += type ? 1 : 0;
    if (type && type->is(Kind::kDecimal) && Skip({"("})) {
      type->precision = Number(1, kMaxDigits);
      if (Skip({","})) type->scale = Number(0, type->precision);
      Expect({")"});
    }
    return type;
  }

  ArrowTypePtr Any(int depth) const {
    if (depth > kDeepest) fail("fewer levels");
    if (tokens[next].kind != Token::kWord) fail("a type");
    if (const std::optional<Type> type = Castable()) return TypeToArrow(*type);
    if (Skip({"void"})) return arrow::null();
    if (Skip({"timestamp_ntz"})) return arrow::timestamp(arrow::TimeUnit::MICRO);
    if (Skip({"interval"})) {
      const Words units = {"day", "hour", "minute", "second"};
      Expect(units);
      if (Skip({"to"})) Expect(units);
      return arrow::duration(arrow::TimeUnit::MICRO);
    }
    const std::string word = Lower(tokens[next].text);
    if (!Skip({"struct", "array", "map"})) fail("a type");
    if (word == "struct" && Skip({"<>"})) return arrow::struct_(arrow::FieldVector());
    Expect({"<"});
    if (word == "map" && Sees({"void"})) fail("a type of keys");
    ArrowTypePtr type = word == "struct" ? Fields(depth + 1, Sees({">"})) : Any(depth + 1);
    if (word == "array") type = arrow::list(type);
    if (word == "map") {
      Expect({","});
      type = arrow::map(type, Any(depth + 1));
    }
    Expect({">"});
    return type;
  }

  ArrowTypePtr Fields(int depth, bool has_none) const {
    arrow::FieldVector fields;
    while (!has_none && (fields.empty() || Skip({","}))) {
      const Token& name = tokens[next];
      if (name.kind > Token::kNumber) fail("a field's name");
      ++next;
      Skip({":"});
      fields.push_back(arrow::field(name.text, Any(depth)));
      if (Skip({"not"})) Expect({"null"});
    }
    return arrow::struct_(fields);
  }

  std::span<const Token> tokens;
  size_t& next;
  OnUnexpected fail;
};

}  // namespace

std::optional<Type> TypeNamed(std::string_view name) {
  static const std::map<std::string, Kind> kKinds = {
      {"boolean", Kind::kBoolean},     {"tinyint", Kind::kTinyInt},
      {"byte", Kind::kTinyInt},        {"smallint", Kind::kSmallInt},
      {"short", Kind::kSmallInt},      {"int", Kind::kInt},
      {"integer", Kind::kInt},         {"bigint", Kind::kBigInt},
      {"long", Kind::kBigInt},         {"float", Kind::kFloat},
      {"real", Kind::kFloat},          {"double", Kind::kDouble},
      {"decimal", Kind::kDecimal},     {"dec", Kind::kDecimal},
      {"numeric", Kind::kDecimal},     {"string", Kind::kString},
      {"binary", Kind::kBinary},       {"date", Kind::kDate},
      {"timestamp", Kind::kTimestamp}, {"timestamp_ltz", Kind::kTimestamp}};
  const auto found = kKinds.find(Lower(name));
  if (found == kKinds.end()) return std::nullopt;
  return found->second == Kind::kDecimal ? Type::Decimal(10, 0) : found->second;
}

std::optional<Type> TakeType(std::span<const Token> tokens, size_t* next,
                             const OnUnexpected& fail) {
  return TypeParser{tokens, *next, fail}.Castable();
}

Type ParseType(std::string_view text) {
  try {
    const std::vector<Token> tokens = Tokenize(text);
    size_t next = 0;
    const std::optional<Type> type = TakeType(tokens, &next, TypeError);
    if (type && tokens[next].kind == Token::kEnd) return *type;
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): one message serves for every mistake.
  }
  TypeError(Concat(Quoted(text),
                   " is not a type such as string, int, bigint, double, decimal(10,2), boolean, "
                   "date or timestamp"));
}

ArrowTypePtr internal::ParseDdl(std::string_view text) {
  const std::vector<Token> tokens = Tokenize(text);
  size_t next = 0;
  const auto fail = [&](const std::string& what) {
    const Token& token = tokens[next];
    TypeError(Concat("in the type '", text, "': expected ", what, " but found ",
                     token.kind == Token::kEnd
                         ? "the end"
                         : Quoted(text.substr(token.begin, token.end - token.begin))));
  };
  const TypeParser parser{tokens, next, fail};
  const bool is_type =
      parser.Sees({"", "<", "<>", "("}, 1) ||
      (parser.Sees({"interval"}) && parser.Sees({"day", "hour", "minute", "second"}, 1));
  ArrowTypePtr type = is_type ? parser.Any(0) : parser.Fields(0, false);
  if (tokens[next].kind != Token::kEnd) fail("the end");
  return type;
}

}  // namespace parshall
