#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "parshall/base/arrow_fwd.h"

namespace parshall {

/// Spark SQL's types. The numbers stand in the order in which they widen.
enum class Kind : uint8_t {
  kNull,
  kBoolean,
  kTinyInt,
  kSmallInt,
  kInt,
  kBigInt,
  kDecimal,
  kFloat,
  kDouble,
  kString,
  kBinary,
  kDate,
  kTimestamp,
  kDayInterval,
  kTimeInterval,
  kMonthInterval,
  kStruct,
  kArray,
  kMap,
  kOther,
};

/// How a Vector holds values. Many kinds share few layouts, which keeps the kernels few.
enum class Layout : uint8_t { kBits, kInt64, kInt128, kDouble, kText, kOpaque };

struct Field;
struct TextTraits;
using Schema = std::vector<Field>;

/// Why a column cannot be used. It is an error for the checks that use it, and for no other.
struct ColumnProblem {
  /// Names the column and the remedy, and holds no cell.
  std::string message;
  /// Only the values of a text column are ambiguous, and it may be used as the text that it is.
  bool spares_text = false;
};

struct Type {
  Type(Kind of = Kind::kNull) : kind(of) {}  // NOLINT(google-explicit-constructor)
  static Type Decimal(int precision, int scale);
  static Type Struct(Schema fields);

  Kind kind;
  int precision = 0;
  int scale = 0;
  /// For a column of a text file and the values that are parsed from it; see text_traits.h.
  std::shared_ptr<const TextTraits> text;
  std::shared_ptr<const ColumnProblem> problem;
  std::shared_ptr<const Schema> fields;
  /// The Arrow type that it was made from, which knows a list's elements and a timestamp's zone.
  ArrowTypePtr stored;

  bool is(Kind other) const { return kind == other; }
  bool is_integer() const { return kind >= Kind::kTinyInt && kind <= Kind::kBigInt; }
  bool is_exact_number() const { return is_integer() || is(Kind::kDecimal); }
  bool is_floating() const { return is(Kind::kFloat) || is(Kind::kDouble); }
  bool is_number() const { return is_exact_number() || is_floating(); }
  bool is_datetime() const { return is(Kind::kDate) || is(Kind::kTimestamp); }
  /// Durations are microseconds. A date plus whole days is a date; plus a time, a timestamp.
  bool is_duration() const { return is(Kind::kDayInterval) || is(Kind::kTimeInterval); }
  bool is_interval() const { return is_duration() || is(Kind::kMonthInterval); }
  bool is_opaque() const { return kind >= Kind::kStruct; }

  /// The source holds text, and the kind is what its first rows suggest: kNull if they are empty.
  bool is_guessed() const;
  /// Whether its problem allows no use at all.
  bool is_unusable() const { return problem && !problem->spares_text; }
  void SetProblem(std::string message, bool spares_text = false);

  Layout layout() const;
  /// The largest value of an integer kind.
  int64_t max_integer() const;
  bool Holds(int64_t integer) const {
    return integer <= max_integer() && integer >= -max_integer() - 1;
  }
  std::string ToString() const;
  bool operator==(const Type& other) const { return ToString() == other.ToString(); }
};

struct Field {
  std::string name;
  Type type;
};

std::vector<std::string> Names(const Schema& schema);

/// Finds a name as written or, failing that, in any case. Throws if it is ambiguous.
std::optional<int> FindField(const Schema& schema, std::string_view name);

/// The type that Spark, with ANSI on, gives to a mix of the two.
std::optional<Type> CommonType(const Type& a, const Type& b);

/// The narrowest decimal that holds every value of an integer or decimal type.
Type AsDecimal(const Type& type);

/// Throws the error of a call whose arguments are wrong. The binder adds its place in the text.
[[noreturn]] void TypeError(const std::string& message);

}  // namespace parshall
