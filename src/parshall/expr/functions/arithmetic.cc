// + - * / % DIV and the bit operators, on numbers, dates and intervals.

#include <arrow/util/basic_decimal.h>

#include <algorithm>
#include <cmath>

#include "parshall/base/calendar.h"
#include "parshall/base/strings.h"
#include "parshall/expr/cast.h"
#include "parshall/expr/functions/number_kernels.h"
#include "parshall/expr/kernel.h"
#include "parshall/expr/registry.h"
#include "parshall/types/arrow_types.h"
#include "parshall/types/infinity.h"

namespace parshall {
namespace {

/// 'd' is DIV and 'p' is pmod.
using Operator = char;
using Wide = arrow::BasicDecimal256;

bool Divides(Operator op) { return op == '/' || op == '%' || op == 'd' || op == 'p'; }

Outcome<int64_t> Narrow(Int128 value, int64_t most) {
  if (value > most || value < -most - 1) return kOverflow;
  return static_cast<int64_t>(value);
}

Kernel IntegerKernel(Operator op, const Type& type) {
  const auto checked = [op, most = type.max_integer()](auto compute) {
    return QuickIntegerKernel(op, most,
                              RowKernel<int64_t, int64_t, int64_t>([=](int64_t a, int64_t b) {
                                return Narrow(compute(Int128{a}, b), most);
                              }));
  };
  if (op == '+') return checked(std::plus());
  if (op == '-') return checked(std::minus());
  if (op == '*') return checked(std::multiplies());
  return RowKernel<int64_t, int64_t, int64_t>([op](int64_t a, int64_t b) -> Outcome<int64_t> {
    if (b == 0) return kDivisionByZero;
    if (b == -1) return op == 'd' ? Narrow(-Int128{a}, INT64_MAX) : int64_t{0};
    if (op == 'd') return a / b;
    return op == 'p' && a % b < 0 && b > 0 ? a % b + b : a % b;
  });
}

Kernel RealKernel(Operator op) {
  Kernel checked = RowKernel<double, double, double>([op](double a, double b) -> Outcome<double> {
    if (b == 0) return kDivisionByZero;
    if (op == '/') return a / b;
    const double rest = std::fmod(a, b);
    return op == 'p' && rest < 0 ? std::fmod(rest + b, b) : rest;
  });
  return op == '%' || op == 'p' ? std::move(checked) : QuickRealKernel(op, std::move(checked));
}

/// Spark's rules. Past 38 digits the scale gives way, but not below 6.
Type DecimalResult(Operator op, const Type& a, const Type& b) {
  const int whole_a = a.precision - a.scale;
  const int whole_b = b.precision - b.scale;
  int scale = std::max(a.scale, b.scale);
  int whole = op == '+' || op == '-' ? std::max(whole_a, whole_b) + 1 : std::min(whole_a, whole_b);
  if (op == '*') {
    scale = a.scale + b.scale;
    whole = whole_a + whole_b + 1;
  } else if (op == '/') {
    scale = std::max(6, a.scale + b.precision + 1);
    whole = whole_a + b.scale;
  } else if (op == 'd') {
    return Type::Decimal(kMaxDigits, 0);
  }
  if (whole + scale <= kMaxDigits) return Type::Decimal(whole + scale, scale);
  return Type::Decimal(kMaxDigits, std::max(kMaxDigits - whole, std::min(scale, 6)));
}

Wide Widen(Int128 value, int digits = 0) {
  const Wide wide(
      arrow::BasicDecimal128(static_cast<int64_t>(value >> 64), static_cast<uint64_t>(value)));
  return digits == 0 ? wide : wide.IncreaseScaleBy(digits);
}

/// Works in 256 bits, which hold the product of any two decimals.
Outcome<Int128> DecimalOutcome(Operator op, Int128 a, int scale_a, Int128 b, int scale_b,
                               const Type& result) {
  if (Divides(op) && b == 0) return kDivisionByZero;
  int scale = std::max(scale_a, scale_b);
  Wide value;
  Wide rest;
  if (op == '*') {
    value = Widen(a) * Widen(b);
    scale = scale_a + scale_b;
  } else if (op == '/') {
    const int shift = result.scale - scale_a + scale_b;
    if (shift > kMaxDigits && !FitsDigits(a, 2 * kMaxDigits - shift)) return kOverflow;
    const Wide divisor = Widen(b, std::max(-shift, 0));
    Widen(a, std::max(shift, 0)).Divide(divisor, &value, &rest);
    if (Wide::Abs(rest) >= Wide::Abs(divisor) + -Wide::Abs(rest))
      value += (a < 0) == (b < 0) ? 1 : -1;
    scale = result.scale;
  } else {
    const Wide left = Widen(a, scale - scale_a);
    const Wide right = Widen(b, scale - scale_b);
    if (Divides(op)) left.Divide(right, &value, &rest);
    if (op == 'd') scale = 0;
    if (op == '+' || op == '-') value = left + (op == '+' ? right : -right);
    if (op == '%' || op == 'p')
      value = op == 'p' && rest.IsNegative() && b > 0 ? rest + right : rest;
  }
  if (scale > result.scale) value = value.ReduceScaleBy(scale - result.scale, /*round=*/true);
  if (!value.FitsInPrecision(result.precision)) return kOverflow;
  const auto words = value.little_endian_array();
  return static_cast<Int128>(static_cast<__uint128_t>(words[1]) << 64 | words[0]);
}

/// An integer literal has only the digits that it needs.
const Expr* ToDecimal(ExprPool& pool, const Expr* value) {
  Type type = AsDecimal(value->type);
  if (const auto* integer = value->literal ? std::get_if<int64_t>(&*value->literal) : nullptr) {
    while (type.precision > 1 && FitsDigits(*integer, type.precision - 1)) --type.precision;
  }
  return CastValues(pool, value, type);
}

const Expr* DecimalArithmetic(ExprPool& pool, Operator op, const Expr* left, const Expr* right) {
  const Exprs args = {ToDecimal(pool, left), ToDecimal(pool, right)};
  const Type type = DecimalResult(op, args[0]->type, args[1]->type);
  const auto compute = [op, type, scale_a = args[0]->type.scale, scale_b = args[1]->type.scale](
                           Int128 a, Int128 b) {
    return DecimalOutcome(op, a, scale_a, b, scale_b, type);
  };
  Kernel kernel = RowKernel<Int128, Int128, Int128>(compute);
  const Type& a = args[0]->type;
  const Type& b = args[1]->type;
  if (!Divides(op) && type.scale == (op == '*' ? a.scale + b.scale : std::max(a.scale, b.scale))) {
    kernel = QuickDecimalKernel(op, a, b, type, std::move(kernel));
  }
  const Expr* result = pool.Call(std::string{op}, type, args, std::move(kernel));
  return op == 'd' ? Cast(pool, result, Kind::kBigInt) : result;
}

const Expr* NumberArithmetic(ExprPool& pool, Operator op, Exprs args) {
  if (args[0]->type.is_exact_number() && args[1]->type.is_exact_number() &&
      (args[0]->type.is(Kind::kDecimal) || args[1]->type.is(Kind::kDecimal))) {
    return DecimalArithmetic(pool, op, args[0], args[1]);
  }
  if (args[0]->type.is_number() || args[1]->type.is_number()) args = CoerceAll(pool, args);
  for (const Expr*& arg : args) {
    arg = CoerceToNumber(pool, arg);
    if (op == '/') arg = Cast(pool, arg, Kind::kDouble);
  }
  const Type type = op == 'd' ? Kind::kBigInt : args[0]->type;
  if (args[0]->type.is(Kind::kDecimal)) return DecimalArithmetic(pool, op, args[0], args[1]);
  if (args[0]->type.is_integer())
    return pool.Call(std::string{op}, type, args, IntegerKernel(op, type));
  if (op == 'd') TypeError("type error: DIV takes integers or decimals");
  // A double holds these operations on floats closely enough to round to the right float.
  return CastValues(pool, pool.Call(std::string{op}, Kind::kDouble, args, RealKernel(op)), type);
}

const Expr* ShiftByMonths(ExprPool& pool, Operator op, const Expr* time, const Expr* months) {
  const Type type = time->type;
  const auto shift = [op, type](int64_t at, int64_t amount) {
    const int64_t unit = type.is(Kind::kDate) ? 1 : kMicrosPerDay;
    const Int128 day = AddMonths(FloorDiv(at, unit), op == '+' ? amount : -amount);
    return Narrow(day * unit + FloorMod(at, unit), type.max_integer());
  };
  return pool.Call(
      std::string{op, 'm'}, type, {time, months},
      OfFiniteTimes(RowKernel<int64_t, int64_t, int64_t>(shift), {type, months->type}));
}

const Expr* ScaleInterval(ExprPool& pool, Operator op, const Expr* interval, const Expr* factor) {
  const Type type = interval->type.is_duration() ? Kind::kTimeInterval : Kind::kMonthInterval;
  const auto scale = [op, type](int64_t length, double by) -> Outcome<int64_t> {
    if (op == '/' && by == 0) return kDivisionByZero;
    const auto exact = static_cast<long double>(length);
    const long double scaled = std::round(op == '*' ? exact * by : exact / by);
    if (!(std::abs(scaled) < 0x1p64)) return kOverflow;
    return Narrow(static_cast<Int128>(scaled), type.max_integer());
  };
  return pool.Call(std::string{op, 'i'}, type, {interval, Coerce(pool, factor, Kind::kDouble)},
                   RowKernel<int64_t, int64_t, double>(scale));
}

/// Null if the types have no such operation.
const Expr* TimeArithmetic(ExprPool& pool, Operator op, const Expr* left, const Expr* right) {
  const auto plain = [&](const Type& type, const Expr* a, const Expr* b) {
    return pool.Call(std::string{op}, type, {a, b},
                     OfFiniteTimes(IntegerKernel(op, type), {a->type, b->type}));
  };
  const auto instant = [&](const Expr* value) { return Coerce(pool, value, Kind::kTimestamp); };
  const Type& a = left->type;
  const Type& b = right->type;
  const bool commutes = (op == '+' && !a.is_datetime() && b.is_datetime()) ||
                        (op == '*' && !a.is_interval() && b.is_interval());
  if (commutes) return TimeArithmetic(pool, op, right, left);
  if ((op == '*' || op == '/') && a.is_interval() && b.is_number()) {
    return ScaleInterval(pool, op, left, right);
  }
  if (op != '+' && op != '-') return nullptr;
  if (a.is_interval()) {
    const std::optional<Type> common = CommonType(a, b);
    return common ? plain(*common, left, Cast(pool, right, *common)) : nullptr;
  }
  if (a.is(Kind::kDate) && b.is_integer()) return plain(a, left, right);
  if (a.is_datetime() && b.is(Kind::kMonthInterval)) return ShiftByMonths(pool, op, left, right);
  if (a.is_datetime() && b.is_duration()) {
    const bool stays_date = a.is(Kind::kDate) && b.is(Kind::kDayInterval);
    return Cast(pool, plain(Kind::kTimestamp, instant(left), right),
                stays_date ? a : Kind::kTimestamp);
  }
  const std::optional<Type> common = CommonType(a, b);
  if (op != '-' || !common || !common->is_datetime()) return nullptr;
  const Exprs both = CoerceAll(pool, {left, right});
  return plain(common->is(Kind::kDate) ? Kind::kDayInterval : Kind::kTimeInterval, instant(both[0]),
               instant(both[1]));
}

const Expr* Arithmetic(ExprPool& pool, Operator op, const Exprs& args) {
  const auto temporal = [](const Expr* arg) {
    return arg->type.is_datetime() || arg->type.is_interval();
  };
  if (std::ranges::none_of(args, temporal)) return NumberArithmetic(pool, op, args);
  if (const Expr* result = TimeArithmetic(pool, op, args[0], args[1])) return result;
  TypeError(Concat("type error: this operator does not take ", Described(args[0]->type), " and ",
                   Described(args[1]->type)));
}

/// Minus the value, or its absolute value.
const Expr* Negate(ExprPool& pool, const Expr* value, bool only_if_negative) {
  if (!value->type.is_interval()) value = CoerceToNumber(pool, value);
  const Type& type = value->type;
  Kernel kernel = RowKernel<int64_t, int64_t>([=, most = type.max_integer()](int64_t v) {
    return Narrow(only_if_negative && v >= 0 ? v : -Int128{v}, most);
  });
  if (type.is_floating()) {
    kernel =
        TotalKernel<double, double>([=](double v) { return only_if_negative ? std::abs(v) : -v; });
  } else if (type.is(Kind::kDecimal)) {
    kernel =
        RowKernel<Int128, Int128>([=](Int128 v) { return only_if_negative && v >= 0 ? v : -v; });
  }
  return pool.Call(only_if_negative ? Op::kAbs : Op::kNegative, type, {value}, kernel);
}

template <class Compute>
void AddBitwise(FunctionRegistry& registry, const std::string& name, Compute compute) {
  registry.Add({name}, 2, 2, [=](ExprPool& pool, const Exprs& given) {
    const Exprs args = CoerceAll(pool, given);
    if (!args[0]->type.is_integer()) TypeError(Concat("type error: ", name, " takes integers"));
    return pool.Call(name, args[0]->type, args, TotalKernel<int64_t, int64_t, int64_t>(compute));
  });
}

void AddOperator(FunctionRegistry& registry, Operator op,
                 std::initializer_list<std::string_view> names, std::string_view try_name = {}) {
  registry.Add(names, 2, 2,
               [op](ExprPool& pool, const Exprs& args) { return Arithmetic(pool, op, args); });
  if (try_name.empty()) return;
  registry.Add({try_name}, 2, 2, [op](ExprPool& pool, const Exprs& args) {
    return NullOnFailure(pool, Arithmetic(pool, op, args));
  });
}

}  // namespace

void AddArithmetic(FunctionRegistry& registry) {
  AddOperator(registry, '+', {"+"}, "try_add");
  AddOperator(registry, '-', {"-"}, "try_subtract");
  AddOperator(registry, '*', {"*"}, "try_multiply");
  AddOperator(registry, '/', {"/"}, "try_divide");
  AddOperator(registry, '%', {"%", "mod"});
  AddOperator(registry, 'd', {"div"});
  AddOperator(registry, 'p', {"pmod"});
  AddBitwise(registry, "&", std::bit_and());
  AddBitwise(registry, "|", std::bit_or());
  AddBitwise(registry, "^", std::bit_xor());
  for (const bool absolute : {false, true}) {
    registry.Add({absolute ? "abs" : "negative"}, 1, 1, [=](ExprPool& pool, const Exprs& args) {
      return Negate(pool, args[0], absolute);
    });
  }
  registry.Add({"positive"}, 1, 1, [](ExprPool& pool, const Exprs& args) {
    return args[0]->type.is_interval() ? args[0] : CoerceToNumber(pool, args[0]);
  });
}

}  // namespace parshall
