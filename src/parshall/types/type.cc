#include "parshall/types/type.h"

#include <algorithm>
#include <array>
#include <limits>

#include "parshall/base/error.h"
#include "parshall/base/number.h"
#include "parshall/base/strings.h"
#include "parshall/types/lower_name.h"
#include "parshall/types/text_traits.h"

namespace parshall {

Type Type::Decimal(int precision, int scale) {
  Type type(Kind::kDecimal);
  type.precision = precision;
  type.scale = scale;
  return type;
}

Type Type::Struct(Schema fields) {
  Type type(Kind::kStruct);
  type.fields = std::make_shared<const Schema>(std::move(fields));
  return type;
}

bool Type::is_guessed() const { return text && !text->is_parsed; }

void Type::SetProblem(std::string message, bool spares_text) {
  problem = std::make_shared<const ColumnProblem>(ColumnProblem{std::move(message), spares_text});
}

Layout Type::layout() const {
  if (is(Kind::kNull) || is(Kind::kBoolean)) return Layout::kBits;
  if (is(Kind::kDecimal)) return Layout::kInt128;
  if (is_floating()) return Layout::kDouble;
  if (is(Kind::kString) || is(Kind::kBinary)) return Layout::kText;
  return is_opaque() ? Layout::kOpaque : Layout::kInt64;
}

int64_t Type::max_integer() const {
  switch (kind) {
    case Kind::kTinyInt:
      return std::numeric_limits<int8_t>::max();
    case Kind::kSmallInt:
      return std::numeric_limits<int16_t>::max();
    case Kind::kInt:
    case Kind::kDate:
    case Kind::kMonthInterval:
      return std::numeric_limits<int32_t>::max();
    default:
      return std::numeric_limits<int64_t>::max();
  }
}

std::string Type::ToString() const {
  constexpr std::array kNames = {"void",
                                 "boolean",
                                 "tinyint",
                                 "smallint",
                                 "int",
                                 "bigint",
                                 "decimal",
                                 "float",
                                 "double",
                                 "string",
                                 "binary",
                                 "date",
                                 "timestamp",
                                 "interval day",
                                 "interval day to second",
                                 "interval year to month",
                                 "struct",
                                 "array",
                                 "map",
                                 "an unsupported type"};
  if (is(Kind::kDecimal)) {
    return Concat("decimal(", std::to_string(precision), ",", std::to_string(scale), ")");
  }
  if (!fields || is(Kind::kArray)) return kNames[static_cast<size_t>(kind)];
  std::vector<std::string> parts;
  for (const Field& field : *fields)
    parts.push_back(Concat(field.name, ":", field.type.ToString()));
  return Concat("struct<", Join(parts, ","), ">");
}

std::vector<std::string> Names(const Schema& schema) {
  std::vector<std::string> names;
  names.reserve(schema.size());
  for (const Field& field : schema) names.push_back(field.name);
  return names;
}

std::optional<int> FindField(const Schema& schema, std::string_view name) {
  for (const bool exactly : {true, false}) {
    const std::string lower = exactly ? "" : LowerName(name);
    std::optional<int> found;
    for (int i = 0; i < std::ssize(schema); ++i) {
      if (exactly ? schema[i].name != name : LowerName(schema[i].name) != lower) continue;
      if (found) {
        throw Error(ErrorKind::kSuite,
                    Concat(Quoted(name), " is ambiguous: the data has that name more than once"));
      }
      found = i;
    }
    if (found) return found;
  }
  return std::nullopt;
}

Type AsDecimal(const Type& type) {
  if (!type.is_integer()) return type;
  constexpr std::array kDigits = {3, 5, 10, 20};
  return Type::Decimal(kDigits[static_cast<int>(type.kind) - static_cast<int>(Kind::kTinyInt)], 0);
}

std::optional<Type> CommonType(const Type& a, const Type& b) {
  if (a.kind > b.kind) return CommonType(b, a);
  if (b.is_opaque()) return std::nullopt;
  if (a.is(Kind::kNull) || a == b) return b;
  if (a.is_number() && b.is_number()) {
    if (b.is_integer()) return b;
    if (b.is_floating()) return Kind::kDouble;
    const Type wide = AsDecimal(a);
    const int whole = std::max(wide.precision - wide.scale, b.precision - b.scale);
    const int scale = std::min(std::max(wide.scale, b.scale), kMaxDigits - whole);
    return Type::Decimal(whole + scale, scale);
  }
  if (b.is(Kind::kString)) {
    if (a.is_number()) return a.is_integer() ? Kind::kBigInt : Kind::kDouble;
    return a;
  }
  if (a.is(Kind::kString) && !b.is_interval()) return b;
  if ((a.is_datetime() && b.is_datetime()) || (a.is_duration() && b.is_duration())) return b;
  return std::nullopt;
}

void TypeError(const std::string& message) { throw Error(ErrorKind::kSuite, message); }

}  // namespace parshall
