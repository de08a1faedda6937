#pragma once

// Numbers to and from text, and exact decimal arithmetic.

#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace parshall {

using Int128 = __int128_t;

inline constexpr int kMaxDigits = 38;

enum class Rounding : uint8_t { kFloor, kCeiling, kHalfUp, kHalfEven, kTowardZero };

/// The exponent is from 0 to 38.
Int128 PowerOfTen(int exponent);
inline bool FitsDigits(Int128 value, int digits) {
  const Int128 limit = PowerOfTen(digits);
  return value < limit && value > -limit;
}
/// The divisor must be positive.
Int128 Divide(Int128 dividend, Int128 divisor, Rounding rounding);
/// Moves the decimal point. Empty if the result has more than 38 digits.
std::optional<Int128> Rescale(Int128 value, int from_scale, int to_scale, Rounding rounding);
/// The nearest double.
double DecimalToDouble(Int128 unscaled, int scale);

/// Both parsers accept blanks at either end and a plus sign.
std::optional<int64_t> ParseInteger(std::string_view text);
/// Also accepts NaN, Inf and Infinity in any case.
std::optional<double> ParseDouble(std::string_view text);

std::string FormatDecimal(Int128 unscaled, int scale);
/// The shortest text that reads back as the same number: 0.1, 3.0, 1e+22, NaN, -Infinity.
std::string FormatDouble(double value);
/// The number as Java and so Spark print it: 1.0E22.
std::string FormatLikeJava(double value, bool single_precision);

/// A finite number as it was written, however many digits it has.
class ExactNumber {
 public:
  static std::optional<ExactNumber> Parse(std::string_view text);
  static ExactNumber OfDecimal(Int128 unscaled, int scale);
  /// The shortest decimal that reads back as this finite double.
  static ExactNumber OfDouble(double value);

  /// The number times 10^scale, rounded. What needs more than 38 digits gives ±10^38.
  Int128 Scaled(int scale, Rounding rounding) const;
  double ToDouble() const;
  /// Equal numbers give equal text.
  std::string ToString() const;

  std::strong_ordering operator<=>(const ExactNumber& other) const;
  bool operator==(const ExactNumber& other) const = default;

 private:
  int sign_ = 0;
  /// The value is 0.digits × 10^exponent, with no zero at either end of the digits.
  std::string digits_;
  int64_t exponent_ = 0;
};

}  // namespace parshall
