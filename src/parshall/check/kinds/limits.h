#pragma once

#include <optional>
#include <string>
#include <vector>

#include "parshall/base/number.h"
#include "parshall/check/catalogue.h"
#include "parshall/types/type.h"

namespace parshall {

/// A number of any type, exactly. Empty for anything else, and for NaN and the infinities.
std::optional<ExactNumber> ExactNumberOf(const Value& value);

/// Bounds, checked and brought to one form.
struct Limits {
  explicit Limits(const Bounds& bounds);
  /// The limits of a check on counts or lengths.
  static Limits OfNumbers(const Bounds& bounds);
  static Limits OfShares(const Bounds& bounds);

  /// kDecimal for numbers, kDate for days, or kTimestamp or kTimeInterval for microseconds.
  Kind kind = Kind::kDecimal;
  /// Whether the intervals are times of day, which count from midnight.
  bool on_clock = false;
  std::optional<ExactNumber> low;
  std::optional<ExactNumber> high;
  std::string low_text;
  std::string high_text;
  /// Whether the bound itself is outside.
  bool low_open = false;
  bool high_open = false;

  /// "between 1 and 5", "at least 1".
  std::string Describe() const;
  /// A value as the bounds are written.
  std::string Show(const Value& value) const;
  /// The key is the same for equal bounds, however they were written.
  std::vector<std::string> Key() const;

  /// Empty for a value within the bounds; else why not: "above the maximum 5". Throws for a value
  /// that they cannot be compared with.
  std::optional<std::string> Violation(const Value& value) const;
  /// How far outside a value is, roughly; infinite for NULL and NaN.
  double Distance(const Value& value) const;
};

}  // namespace parshall
