// It reads the bound nodes, whose casts are all explicit, and not the user's text: Spark's own
// rules for mixed types then have nothing to decide.

#include "parshall/expr/spark_sql.h"

#include <arrow/type.h>

#include <algorithm>
#include <cmath>

#include "parshall/base/calendar.h"
#include "parshall/base/strings.h"
#include "parshall/base/utf8.h"
#include "parshall/expr/lexer.h"

namespace parshall {
namespace {

using Sql = std::optional<std::string>;
using Texts = std::vector<std::string>;

/// Shared nodes are spelt once for each use, which could otherwise double with each level.
constexpr size_t kLongest = 100'000;

/// Quotes and backslashes go as bytes: how Spark reads them depends on its settings. So does `$`,
/// which may start a variable.
std::string StringSql(std::string_view text) {
  const auto is_plain = [](char c) {
    return c >= ' ' && c <= '~' && Text("'\\$").find(c) == Text::npos;
  };
  if (std::ranges::all_of(text, is_plain)) return Concat("'", text, "'");
  std::string hex;
  for (const unsigned char byte : text)
    hex += {"0123456789ABCDEF"[byte >> 4], "0123456789ABCDEF"[byte & 15]};
  return Concat("CAST(X'", hex, "' AS STRING)");
}

std::string TypeSql(const Type& type) {
  return type.is_datetime() || type.is_duration() ? "bigint" : type.ToString();
}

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

Sql LiteralSql(const Scalar& value, const Type& type) {
  if (type.is_opaque() || type.is(Kind::kBinary) || type.is(Kind::kMonthInterval)) return {};
  if (IsNull(value)) return Concat("CAST(NULL AS ", TypeSql(type), ")");
  if (const auto* truth = std::get_if<bool>(&value)) return *truth ? "true" : "false";
  if (const auto* text = std::get_if<std::string>(&value)) return StringSql(*text);
  return Concat("CAST(", NumberSql(KeyOf(value), type), " AS ", TypeSql(type), ")");
}

Sql DecodeSql(const std::string& stored, const Type& type) {
  if (type.is(Kind::kDate)) return Concat("CAST(unix_date(", stored, ") AS bigint)");
  if (type.is_interval() || type.is(Kind::kBinary)) return {};
  if (!type.is(Kind::kTimestamp)) return stored;
  if (!static_cast<const arrow::TimestampType&>(*type.stored).timezone().empty()) {
    return Concat("unix_micros(", stored, ")");
  }
  return Concat("timestampdiff(MICROSECOND, TIMESTAMP_NTZ '1970-01-01 00:00:00', ", stored, ")");
}

Sql FieldSql(const std::string& parent, const Schema& fields, const std::string& name) {
  const auto same = [&](const Field& field) { return EqualsIgnoreCase(field.name, name); };
  const bool is_plain = IsAscii(name) && !name.empty() && name.find('$') == std::string::npos;
  if (!is_plain || std::ranges::count_if(fields, same) > 1) return {};
  const std::string quoted = QuoteName(name);
  return Concat(parent, ".", quoted[0] == '`' ? quoted : Concat("`", quoted, "`"));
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
  if (type.layout() == Layout::kBits) return {};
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

Sql CastSql(const std::string& value, const Type& from, const Type& to) {
  const std::string day = std::to_string(kMicrosPerDay) + "L";
  if (from.is(Kind::kTimestamp) && to.is(Kind::kDate)) {
    return Concat("((", value, " - pmod(", value, ", ", day, ")) DIV ", day, ")");
  }
  if (from.is(Kind::kDate) && to.is(Kind::kTimestamp)) return Concat("(", value, " * ", day, ")");
  if (!from.is_number() || !to.is_number() || (from.is_floating() && !to.is_floating())) return {};
  return Concat("CAST(", value, " AS ", to.ToString(), ")");
}

Sql ArithmeticSql(const Expr& expr, Texts args) {
  if (!std::ranges::all_of(expr.args, [](const Expr* arg) { return arg->type.is_number(); }))
    return {};
  if (expr.type.is(Kind::kDecimal)) {
    // Spark may round where the exact result has over 38 digits, as its settings say.
    if (expr.op == "/" || expr.op == "%" || expr.type.precision == kMaxDigits) return {};
  } else {
    for (std::string& arg : args) arg = Concat("CAST(", arg, " AS ", expr.type.ToString(), ")");
  }
  return Concat("CAST(", Join(args, Concat(" ", expr.op, " ")), " AS ", expr.type.ToString(), ")");
}

std::string CaseSql(const Texts& args) {
  std::string sql = "CASE";
  for (size_t i = 0; i + 1 < args.size(); i += 2)
    sql += Concat(" WHEN ", args[i], " THEN ", args[i + 1]);
  return Concat(sql, " ELSE ", args.back(), " END");
}

Sql CallSql(const Expr& expr, const Texts& args) {
  const std::string name = expr.op.substr(0, expr.op.find(' '));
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
  if (name == "rlike") return Concat("(", args[0], " RLIKE ", StringSql(rest), ")");
  if (name == "length" || name == "coalesce" || (name == "abs" && first.is_number())) {
    return Concat(name, "(", Join(args, ", "), ")");
  }
  if (name == "case") return CaseSql(args);
  if (name == "count") return args[0];
  if (name == "cast") return CastSql(args[0], first, expr.type);
  if (expr.op.size() == 1 && Text("+-*/%").find(expr.op[0]) != Text::npos)
    return ArithmeticSql(expr, args);
  return {};
}

}  // namespace

Sql ToSparkSql(const Expr* expr) {
  if (expr->literal) return LiteralSql(*expr->literal, expr->type);
  if (expr->input) return Concat("c", std::to_string(*expr->input));
  Texts args;
  for (const Expr* arg : expr->args) {
    Sql sql = ToSparkSql(arg);
    if (!sql || sql->size() > kLongest) return {};
    args.push_back(std::move(*sql));
  }
  return CallSql(*expr, args);
}

}  // namespace parshall
