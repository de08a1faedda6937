#include "parshall/base/number.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <limits>

#include "parshall/base/strings.h"

namespace parshall {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();

/// std::from_chars knows the minus sign only.
std::string_view WithoutPlus(std::string_view text) {
  text = Trim(text);
  if (text.size() > 1 && text[0] == '+' && text[1] != '-') text.remove_prefix(1);
  return text;
}

template <class Number, class... Format>
std::string Shortest(Number value, Format... format) {
  std::array<char, 48> buffer{};
  const auto result = std::to_chars(buffer.data(), buffer.data() + buffer.size(), value, format...);
  return {buffer.data(), result.ptr};
}

/// Whether a number that is not whole moves away from zero. `rest` compares its fraction to 1/2.
bool RoundsAway(Rounding rounding, bool negative, std::strong_ordering rest, bool odd) {
  switch (rounding) {
    case Rounding::kFloor:
      return negative;
    case Rounding::kCeiling:
      return !negative;
    case Rounding::kHalfUp:
      return std::is_gteq(rest);
    case Rounding::kHalfEven:
      return std::is_gt(rest) || (std::is_eq(rest) && odd);
    default:
      return false;
  }
}

}  // namespace

Int128 PowerOfTen(int exponent) {
  static constexpr auto kPowers = [] {
    std::array<Int128, kMaxDigits + 1> powers{1};
    for (int i = 1; i <= kMaxDigits; ++i) powers[i] = powers[i - 1] * 10;
    return powers;
  }();
  return kPowers[exponent];
}

Int128 Divide(Int128 dividend, Int128 divisor, Rounding rounding) {
  const bool negative = dividend < 0;
  const Int128 quotient = dividend / divisor;
  const Int128 rest = negative ? -(dividend % divisor) : dividend % divisor;
  if (rest == 0 || !RoundsAway(rounding, negative, rest <=> divisor - rest, (quotient & 1) != 0)) {
    return quotient;
  }
  return quotient + (negative ? -1 : 1);
}

std::optional<Int128> Rescale(Int128 value, int from_scale, int to_scale, Rounding rounding) {
  const int shift = to_scale - from_scale;
  if (shift > kMaxDigits || shift < -kMaxDigits) {
    value = ExactNumber::OfDecimal(value, from_scale).Scaled(to_scale, rounding);
  } else if (shift < 0) {
    value = Divide(value, PowerOfTen(-shift), rounding);
  } else if (FitsDigits(value, kMaxDigits - shift)) {
    value *= PowerOfTen(shift);
  } else {
    return std::nullopt;
  }
  return FitsDigits(value, kMaxDigits) ? std::optional(value) : std::nullopt;
}

double DecimalToDouble(Int128 unscaled, int scale) {
  // Both operands are exact doubles here, so the division rounds once.
  if (FitsDigits(unscaled, 15) && scale >= 0 && scale <= 18) {
    return static_cast<double>(static_cast<int64_t>(unscaled)) /
           static_cast<double>(static_cast<int64_t>(PowerOfTen(scale)));
  }
  return ExactNumber::OfDecimal(unscaled, scale).ToDouble();
}

std::optional<int64_t> ParseInteger(std::string_view text) {
  text = WithoutPlus(text);
  int64_t value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return value;
}

std::optional<double> ParseDouble(std::string_view text) {
  text = WithoutPlus(text);
  double value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (text.empty() || end != text.data() + text.size() || text.back() == ')') return std::nullopt;
  if (error == std::errc::result_out_of_range) {
    const std::optional<ExactNumber> exact = ExactNumber::Parse(text);
    const bool tiny = exact && exact->Scaled(0, Rounding::kTowardZero) == 0;
    return std::copysign(tiny ? 0.0 : kInfinity, text[0] == '-' ? -1.0 : 1.0);
  }
  return value;
}

std::string FormatDecimal(Int128 unscaled, int scale) {
  std::string text;
  for (Int128 rest = unscaled; rest != 0 || std::ssize(text) <= std::max(scale, 0); rest /= 10) {
    text += static_cast<char>('0' + std::abs(static_cast<int>(rest % 10)));
  }
  if (scale > 0) text.insert(scale, ".");
  if (unscaled < 0) text += '-';
  std::ranges::reverse(text);
  if (scale < 0 && unscaled != 0) text.append(-scale, '0');
  return text;
}

std::string FormatDouble(double value) {
  if (std::isnan(value)) return "NaN";
  if (std::isinf(value)) return value < 0 ? "-Infinity" : "Infinity";
  const bool plain = value == 0 || (std::abs(value) >= 1e-4 && std::abs(value) < 1e16);
  const std::string text =
      Shortest(value, plain ? std::chars_format::fixed : std::chars_format::scientific);
  return text.find_first_of(".e") == std::string::npos ? text + ".0" : text;
}

std::string FormatLikeJava(double value, bool single_precision) {
  if (!std::isfinite(value) || value == 0) return FormatDouble(value);
  const bool plain = std::abs(value) >= 1e-3 && std::abs(value) < 1e7;
  const auto format = plain ? std::chars_format::fixed : std::chars_format::scientific;
  const std::string text =
      single_precision ? Shortest(static_cast<float>(value), format) : Shortest(value, format);
  const size_t exponent = text.find('e');
  std::string java = text.substr(0, exponent);
  if (java.find('.') == std::string::npos) java += ".0";
  return plain ? java : Concat(java, "E", std::to_string(std::stoi(text.substr(exponent + 1))));
}

std::optional<ExactNumber> ExactNumber::Parse(std::string_view text) {
  text = WithoutPlus(text);
  ExactNumber number;
  number.sign_ = text.starts_with('-') ? -1 : 1;
  size_t at = number.sign_ < 0 ? 1 : 0;
  bool after_point = false;
  for (; at < text.size(); ++at) {
    if (IsDigit(text[at])) {
      number.digits_ += text[at];
      number.exponent_ += after_point ? 0 : 1;
    } else if (text[at] == '.' && !after_point) {
      after_point = true;
    } else {
      break;
    }
  }
  if (number.digits_.empty()) return std::nullopt;
  if (at < text.size()) {
    const std::string_view rest = text.substr(at + 1);
    const std::optional<int64_t> exponent = ParseInteger(rest);
    if ((text[at] | 0x20) != 'e' || !exponent || rest != Trim(rest)) return std::nullopt;
    number.exponent_ += std::clamp<int64_t>(*exponent, -1'000'000'000, 1'000'000'000);
  }
  const size_t first = number.digits_.find_first_not_of('0');
  if (first == std::string::npos) return ExactNumber();
  number.digits_ = number.digits_.substr(first, number.digits_.find_last_not_of('0') - first + 1);
  number.exponent_ -= static_cast<int64_t>(first);
  return number;
}

ExactNumber ExactNumber::OfDecimal(Int128 unscaled, int scale) {
  return Parse(FormatDecimal(unscaled, scale)).value_or(ExactNumber());
}

ExactNumber ExactNumber::OfDouble(double value) {
  return Parse(Shortest(value, std::chars_format::scientific)).value_or(ExactNumber());
}

Int128 ExactNumber::Scaled(int scale, Rounding rounding) const {
  const int64_t whole_digits = exponent_ + scale;
  if (sign_ == 0) return 0;
  if (whole_digits > kMaxDigits) return sign_ * PowerOfTen(kMaxDigits);
  Int128 whole = 0;
  for (int64_t i = 0; i < whole_digits; ++i) {
    whole = whole * 10 + (i < std::ssize(digits_) ? digits_[i] - '0' : 0);
  }
  if (whole_digits < std::ssize(digits_)) {
    const std::strong_ordering rest = whole_digits < 0
                                          ? std::strong_ordering::less
                                          : std::string_view(digits_).substr(whole_digits) <=> "5";
    if (RoundsAway(rounding, sign_ < 0, rest, (whole & 1) != 0)) ++whole;
  }
  return sign_ * whole;
}

double ExactNumber::ToDouble() const { return ParseDouble(ToString()).value_or(0); }

std::string ExactNumber::ToString() const {
  return Concat(sign_ < 0 ? "-0." : "0.", digits_, "e", std::to_string(exponent_));
}

std::strong_ordering ExactNumber::operator<=>(const ExactNumber& other) const {
  if (sign_ != other.sign_) return sign_ <=> other.sign_;
  const ExactNumber& a = sign_ < 0 ? other : *this;
  const ExactNumber& b = sign_ < 0 ? *this : other;
  return a.exponent_ != b.exponent_ ? a.exponent_ <=> b.exponent_ : a.digits_ <=> b.digits_;
}

}  // namespace parshall
