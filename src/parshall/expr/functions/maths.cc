// Rounding, and the functions of doubles.

#include <algorithm>
#include <cmath>
#include <numbers>

#include "parshall/expr/cast.h"
#include "parshall/expr/kernel.h"
#include "parshall/expr/registry.h"

namespace parshall {
namespace {

constexpr Kind kDouble = Kind::kDouble;

/// Rounds to `places`, which may be negative, and gives the result at `to_scale`.
std::optional<Int128> RoundExact(Int128 value, int scale, int places, int to_scale, Rounding mode) {
  if (places >= scale) return value;
  const std::optional<Int128> rounded = Rescale(value, scale, places, mode);
  return rounded ? Rescale(*rounded, places, to_scale, mode) : std::nullopt;
}

/// Spark rounds a double's shortest decimal form, so round(2.675, 2) is 2.68.
double RoundReal(double value, int places, Rounding mode) {
  if (!std::isfinite(value)) return value;
  const Int128 rounded = ExactNumber::OfDouble(value).Scaled(places, mode);
  return FitsDigits(rounded, kMaxDigits) ? DecimalToDouble(rounded, places) : value;
}

const Expr* Round(ExprPool& pool, const Exprs& args, Rounding mode) {
  const Expr* value = CoerceToNumber(pool, args[0]);
  const Type& type = value->type;
  int places = 0;
  if (args.size() > 1) {
    const auto* given = args[1]->literal ? std::get_if<int64_t>(&*args[1]->literal) : nullptr;
    if (given == nullptr || !args[1]->type.is_integer()) {
      TypeError("the number of decimal places must be an integer constant");
    }
    places = static_cast<int>(std::clamp<int64_t>(*given, -400, 400));
  }
  const Operation op("round", {int64_t{places} * 8 + static_cast<int>(mode)});
  if (type.is_floating()) {
    const auto round = [=](double v) { return RoundReal(v, places, mode); };
    return CastValues(pool, pool.Call(op, kDouble, {value}, RowKernel<double, double>(round)),
                      type);
  }
  if (type.is_integer()) {
    return pool.Call(op, type, {value}, RowKernel<int64_t, int64_t>([=](int64_t v) {
                       const Int128 rounded = RoundExact(v, 0, places, 0, mode).value_or(0);
                       const auto narrow = static_cast<int64_t>(rounded);
                       return narrow == rounded && type.Holds(narrow) ? Outcome<int64_t>(narrow)
                                                                      : kOverflow;
                     }));
  }
  const int whole = type.precision - type.scale + 1;
  const int scale = std::clamp(places, 0, type.scale);
  const Type result =
      Type::Decimal(std::min(std::max(whole + scale, 1 - places), kMaxDigits), scale);
  return pool.Call(op, result, {value}, RowKernel<Int128, Int128>([=](Int128 v) {
                     return Outcome<Int128>(RoundExact(v, type.scale, places, scale, mode),
                                            kOverflow);
                   }));
}

const Expr* ToWhole(ExprPool& pool, const Expr* argument, Rounding mode) {
  const Expr* value = CoerceToNumber(pool, argument);
  if (value->type.is_integer()) return Cast(pool, value, Kind::kBigInt);
  if (value->type.is(Kind::kDecimal)) {
    return value->type.scale == 0 ? value : Round(pool, {value}, mode);
  }
  const auto convert = [mode](double v) -> Outcome<int64_t> {
    if (std::isnan(v)) return int64_t{0};  // As in Spark.
    if (v >= 0x1p63 || v < -0x1p63) return kOverflow;
    return static_cast<int64_t>(mode == Rounding::kFloor ? std::floor(v) : std::ceil(v));
  };
  return pool.Call(mode == Rounding::kFloor ? "floor" : "ceil", Kind::kBigInt, {value},
                   RowKernel<int64_t, double>(convert));
}

Outcome<double> Logarithm(double base, double value) {
  if (base <= 0 || value <= 0) return std::nullopt;
  return std::log(value) / std::log(base);
}

void AddReal(FunctionRegistry& registry, std::initializer_list<std::string_view> names,
             double (*compute)(double), bool positive_only = false) {
  registry.Add(names, {kDouble}, kDouble, RowKernel<double, double>([=](double v) {
                 return positive_only && v <= 0 ? std::nullopt : Outcome<double>(compute(v));
               }));
}

}  // namespace

void AddMaths(FunctionRegistry& registry) {
  using enum Rounding;
  registry.Add({"round"}, 1, 2, [](ExprPool& p, const Exprs& a) { return Round(p, a, kHalfUp); });
  registry.Add({"bround"}, 1, 2,
               [](ExprPool& p, const Exprs& a) { return Round(p, a, kHalfEven); });
  registry.Add({"floor"}, 1, 1,
               [](ExprPool& p, const Exprs& a) { return ToWhole(p, a[0], kFloor); });
  registry.Add({"ceil", "ceiling"}, 1, 1,
               [](ExprPool& p, const Exprs& a) { return ToWhole(p, a[0], kCeiling); });
  AddReal(registry, {"sign", "signum"}, [](double v) { return v > 0 ? 1 : (v < 0 ? -1 : v); });
  AddReal(registry, {"sqrt"}, [](double v) { return std::sqrt(v); });
  AddReal(registry, {"cbrt"}, [](double v) { return std::cbrt(v); });
  AddReal(registry, {"exp"}, [](double v) { return std::exp(v); });
  AddReal(registry, {"sin"}, [](double v) { return std::sin(v); });
  AddReal(registry, {"cos"}, [](double v) { return std::cos(v); });
  AddReal(registry, {"tan"}, [](double v) { return std::tan(v); });
  AddReal(registry, {"asin"}, [](double v) { return std::asin(v); });
  AddReal(registry, {"acos"}, [](double v) { return std::acos(v); });
  AddReal(registry, {"atan"}, [](double v) { return std::atan(v); });
  AddReal(registry, {"degrees"}, [](double v) { return v * (180 / std::numbers::pi); });
  AddReal(registry, {"radians"}, [](double v) { return v * (std::numbers::pi / 180); });
  AddReal(registry, {"ln"}, [](double v) { return std::log(v); }, true);
  AddReal(registry, {"log10"}, [](double v) { return std::log10(v); }, true);
  AddReal(registry, {"log2"}, [](double v) { return std::log(v) / std::numbers::ln2; }, true);
  registry.Add({"log"}, 1, 2, [](ExprPool& pool, const Exprs& args) {
    if (args.size() == 1) return Apply(pool, "ln", args);
    return CallWith(pool, "log", {kDouble, kDouble}, kDouble, args,
                    RowKernel<double, double, double>(Logarithm));
  });
  registry.Add({"pow", "power"}, {kDouble, kDouble}, kDouble,
               RowKernel<double, double, double>([](double base, double exponent) {
                 // C says 1 here, and Java NaN.
                 const bool undefined = std::abs(base) == 1 && !std::isfinite(exponent);
                 return undefined ? std::nan("") : std::pow(base, exponent);
               }));
  registry.Add({"atan2"}, {kDouble, kDouble}, kDouble,
               RowKernel<double, double, double>(
                   [](double y, double x) { return std::atan2(y + 0.0, x + 0.0); }));
  registry.Add({"pi"}, 0, 0, [](ExprPool& pool, const Exprs&) {
    return pool.Literal(std::numbers::pi, kDouble);
  });
}

}  // namespace parshall
