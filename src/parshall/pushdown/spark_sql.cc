// It reads the bound nodes, whose casts are all explicit, and not the user's text: Spark's own
// rules for mixed types then have nothing to decide.

#include "parshall/pushdown/spark_sql.h"

#include <arrow/type.h>

#include <algorithm>
#include <utility>
#include <variant>
#include <vector>

#include "parshall/base/calendar.h"
#include "parshall/base/strings.h"
#include "parshall/base/utf8.h"
#include "parshall/expr/pattern/linear_java.h"
#include "parshall/pushdown/spark_cases.h"

namespace parshall {
namespace {

using Sql = std::optional<std::string>;
using Texts = std::vector<std::string>;

/// Shared nodes are spelt once for each use, which could otherwise double with each level.
constexpr size_t kLongest = 100'000;
/// Spark's parser and optimiser recurse.
constexpr int kDeepestForSpark = 40;

/// How Spark reads quotes and backslashes depends on its settings, and `$` may start a variable.
bool IsPlainInSql(std::string_view text) {
  return std::ranges::all_of(
      text, [](char c) { return c >= ' ' && c <= '~' && Text("'\\$").find(c) == Text::npos; });
}

std::string StringSql(std::string_view text) {
  if (IsPlainInSql(text)) return Concat("'", text, "'");
  std::string hex;
  for (const unsigned char byte : text)
    hex += {"0123456789ABCDEF"[byte >> 4], "0123456789ABCDEF"[byte & 15]};
  return Concat("CAST(X'", hex, "' AS STRING)");
}

std::string TypeSql(const Type& type) { return type.is_datetime() ? "bigint" : type.ToString(); }

/// From the text that KeyOf gives.
std::string NumberSql(const std::string& key, const Type& type) {
  if (type.is_floating()) return Concat("CAST('", key, "' AS double)");
  if (!type.is(Kind::kDecimal)) return Concat("CAST('", key, "' AS bigint)");
  const Int128 unscaled = ExactNumber::Parse(key)->Scaled(0, Rounding::kFloor);
  return Concat("CAST('", FormatDecimal(unscaled, type.scale), "' AS ", type.ToString(), ")");
}

bool Holds(const Type& type, const std::string& key) {
  return !type.is(Kind::kDecimal) ||
         FitsDigits(ExactNumber::Parse(key)->Scaled(0, Rounding::kFloor), type.precision);
}

std::string LiteralSql(const Scalar& value, const Type& type) {
  if (IsNull(value)) return Concat("CAST(NULL AS ", TypeSql(type), ")");
  if (const auto* truth = std::get_if<bool>(&value)) return *truth ? "true" : "false";
  if (const auto* text = std::get_if<std::string>(&value)) return StringSql(*text);
  return Concat("CAST(", NumberSql(KeyOf(value), type), " AS ", TypeSql(type), ")");
}

bool LacksZone(const Type& type) {
  const auto* time = dynamic_cast<const arrow::TimestampType*>(type.stored.get());
  return time != nullptr && time->timezone().empty();
}

std::string DecodeSql(const std::string& stored, const Type& type) {
  if (type.is(Kind::kDate)) return Concat("CAST(unix_date(", stored, ") AS bigint)");
  if (!type.is(Kind::kTimestamp)) return stored;
  if (!LacksZone(type)) return Concat("unix_micros(", stored, ")");
  // By its parts: timestampdiff goes through the session's zone, and a setting decides what `-` is.
  const std::string days = Concat("unix_date(CAST(", stored, " AS date))");
  const std::string clock =
      Concat("hour(", stored, ") * 3600000000L + minute(", stored,
             ") * 60000000L + CAST(date_part('SECOND', ", stored, ") * 1000000 AS bigint)");
  // The earliest day starts before the least bigint, so days before 1970 count from their end.
  const std::string early = Concat("IF(", days, " < 0, 1, 0)");
  const std::string day = std::to_string(kMicrosPerDay) + "L";
  return Concat("((", days, " + ", early, ") * ", day, " + (", clock, " - ", early, " * ", day,
                "))");
}

/// Settings decide whether the case of a name counts, and whether one in backquotes is a pattern.
Sql FieldSql(const std::string& parent, const Schema& fields, const std::string& name) {
  const auto may_be_it = [&](const Field& field) {
    return !IsAscii(field.name) || EqualsIgnoreCase(field.name, name);
  };
  if (!IsPlainInSql(name) || std::ranges::count_if(fields, may_be_it) > 1) return {};
  return Concat(parent, "[", StringSql(name), "]");
}

Sql EmptinessSql(const std::string& parent, const Schema& fields) {
  Texts present = {"false"};
  for (const Field& field : fields) {
    const Sql child = FieldSql(parent, fields, field.name);
    if (!child) return {};
    present.push_back(Concat("nvl2(", *child, ", true, NULL)"));
  }
  std::ranges::rotate(present, present.begin() + 1);
  return Concat("IF(", parent, " IS NULL, NULL, NOT coalesce(", Join(present, ", "), "))");
}

/// The constants that follow an operation's name.
Texts KeysOf(std::string_view op, const Type& type) {
  Texts keys;
  for (size_t at = op.find(' '); at < op.size();) {
    const size_t start = at + 1;
    if (type.layout() == Layout::kText) {
      const size_t colon = op.find(':', start);
      keys.emplace_back(op.substr(colon + 1, *ParseInteger(op.substr(start, colon - start))));
      at = colon + 1 + keys.back().size();
    } else {
      at = std::min(op.find(' ', start), op.size());
      keys.emplace_back(op.substr(start, at - start));
    }
  }
  return keys;
}

Sql RangeSql(const std::string& value, const Type& type, const Texts& bounds) {
  Texts tests;
  for (const bool is_low : {true, false}) {
    const std::string& bound = bounds[is_low ? 0 : 1];
    if (Holds(type, bound)) {
      tests.push_back(Concat(value, is_low ? " >= " : " <= ", NumberSql(bound, type)));
    } else if (bound.starts_with('-') != is_low) {
      return Concat("IF(", value, " IS NULL, NULL, false)");
    }
  }
  if (tests.empty()) return Concat("IF(", value, " IS NULL, NULL, true)");
  return Concat("(", Join(tests, " AND "), ")");
}

Sql SetSql(const std::string& value, const Type& type, const Texts& keys) {
  Texts members;
  for (const std::string& key : keys) {
    // A long list becomes a hash set in Spark, where 0.0 and -0.0 have not always been equal.
    if (type.is_floating() && ParseDouble(key) == 0.0) return {};
    if (Holds(type, key))
      members.push_back(type.is(Kind::kString) ? StringSql(key) : NumberSql(key, type));
  }
  if (members.empty()) return Concat("IF(", value, " IS NULL, NULL, false)");
  return Concat("(", value, " IN (", Join(members, ", "), "))");
}

/// Beyond the year 250,000, microseconds come near the ends of a bigint, which stand for infinity.
std::string IsFarSql(const std::string& value, const Type& type) {
  constexpr int64_t kFarDay = 100'000'000;
  const std::string far = std::to_string(kFarDay * (type.is(Kind::kDate) ? 1 : kMicrosPerDay));
  return Concat("(", value, " NOT BETWEEN -", far, "L AND ", far, "L)");
}

Sql CastSql(const std::string& value, const Type& from, const Type& to) {
  if (from.is_datetime()) {
    const std::string day = std::to_string(kMicrosPerDay) + "L";
    return Concat("IF(", IsFarSql(value, from), ", NULL, ",
                  to.is(Kind::kDate)
                      ? Concat("(", value, " - pmod(", value, ", ", day, ")) DIV ", day)
                      : Concat(value, " * ", day),
                  ")");
  }
  if (to.is(Kind::kDecimal)) {
    const Type digits = AsDecimal(from);
    if (to.scale < digits.scale || to.precision - to.scale < digits.precision - digits.scale)
      return {};
  }
  return Concat("CAST(", value, " AS ", to.ToString(), ")");
}

Sql ArithmeticSql(const Expr& expr, Texts args) {
  if (expr.op == "/" || expr.op == "%") {
    const std::optional<Scalar>& divisor = expr.args[1]->literal;
    if (!divisor || *divisor == Scalar(0.0) || *divisor == Scalar(int64_t{0})) return {};
  }
  if (expr.type.is(Kind::kDecimal)) {
    // With fewer digits the result is exact, and cannot overflow.
    if (expr.type.precision == kMaxDigits) return {};
  } else {
    for (std::string& arg : args) arg = Concat("CAST(", arg, " AS ", expr.type.ToString(), ")");
  }
  return Concat("CAST(", Join(args, Concat(" ", expr.op, " ")), " AS ", expr.type.ToString(), ")");
}

Sql MatchSql(const std::string& value, const std::string& pattern) {
  const Sql java = ToLinearJava(ParseJavaPattern(pattern));
  return java ? Sql(Concat("(", value, " RLIKE ", StringSql(*java), ")")) : Sql();
}

std::string CaseSql(const Texts& args) {
  std::string sql = "CASE";
  for (size_t i = 0; i + 1 < args.size(); i += 2)
    sql += Concat(" WHEN ", args[i], " THEN ", args[i + 1]);
  return Concat(sql, " ELSE ", args.back(), " END");
}

std::string NameOfOp(const Expr& expr) { return expr.op.substr(0, expr.op.find(' ')); }

bool IsArithmeticOp(const Expr& expr) {
  return expr.op.size() == 1 && Text("+-*/%").find(expr.op[0]) != Text::npos;
}

/// The node's operation and type, as SparkCases names them.
std::pair<std::string, Type> CaseOfNode(const Expr& expr) {
  if (expr.literal) return {"literal", expr.type};
  if (expr.op == kDecodeOp)
    return {LacksZone(expr.type) ? "decode without a zone" : "decode", expr.type};
  if (expr.op == "case" || IsArithmeticOp(expr) || expr.args.empty()) return {expr.op, expr.type};
  const Type& first = expr.args[0]->type;
  if (expr.op == "cast") return {"cast to " + SparkCaseType(expr.type), first};
  return {expr.op == "count" ? "as count" : NameOfOp(expr), first};
}

Sql CallSql(const Expr& expr, const Texts& args) {
  const std::string name = NameOfOp(expr);
  const std::string rest = expr.op.substr(std::min(name.size() + 1, expr.op.size()));
  const Type& first = expr.args[0]->type;
  if (expr.op == kDecodeOp) return DecodeSql(args[0], expr.type);
  if (name == "field")
    return FieldSql(args[0], *first.fields, (*first.fields)[std::stoi(rest)].name);
  if (name == "is_struct_empty") return EmptinessSql(args[0], *first.fields);
  if (name == "isnotnull") return Concat("(", args[0], " IS NOT NULL)");
  if (name == "not") return Concat("(NOT ", args[0], ")");
  if (name == "and" || name == "or") return Concat("(", Join(args, Concat(" ", name, " ")), ")");
  if (name == "range") return RangeSql(args[0], first, KeysOf(expr.op, first));
  if (name == "in") return SetSql(args[0], first, KeysOf(expr.op, first));
  if (name == "compare") {
    return Concat("(", Join(args, rest == "0" ? " = " : rest == "1" ? " <= " : " >= "), ")");
  }
  if (name == "rlike") return MatchSql(args[0], rest);
  if (name == "length" || name == "coalesce" || name == "abs") {
    return Concat(name, "(", Join(args, ", "), ")");
  }
  if (name == "case") return CaseSql(args);
  if (name == "count") return args[0];
  if (name == "cast") return CastSql(args[0], first, expr.type);
  return IsArithmeticOp(expr) ? ArithmeticSql(expr, args) : Sql();
}

Sql ExceptionSql(const Expr& expr, const std::string& first) {
  const std::string name = NameOfOp(expr);
  // Spark counts and matches the bytes of a broken character in its own way.
  if (name == "length" || name == "rlike") return Concat("(NOT is_valid_utf8(", first, "))");
  if (name == "cast" && expr.type.is_datetime()) return IsFarSql(first, expr.args[0]->type);
  return {};
}

}  // namespace

bool SparkSql::Use(const std::string& operation, const Type& type) {
  const auto listed = SparkCases().find(Concat(operation, ": ", SparkCaseType(type)));
  if (listed == SparkCases().end()) return false;
  cases_.insert(*listed);
  return true;
}

Sql SparkSql::Write(const Expr* expr, int depth) {
  if (expr->input) return Concat("c", std::to_string(*expr->input));
  const auto [operation, type] = CaseOfNode(*expr);
  if (depth > kDeepestForSpark || !Use(operation, type)) return {};
  if (expr->literal) return LiteralSql(*expr->literal, expr->type);
  Texts args;
  for (const Expr* arg : expr->args) {
    Sql sql = Write(arg, depth + 1);
    if (!sql) return {};
    args.push_back(std::move(*sql));
  }
  if (const Sql exception = ExceptionSql(*expr, args[0])) exceptions_.insert(*exception);
  const Sql sql = CallSql(*expr, args);
  return sql && sql->size() <= kLongest ? sql : Sql();
}

}  // namespace parshall
