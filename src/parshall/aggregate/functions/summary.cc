// sum, avg, variance and standard deviation, which share one buffer and one reading of a batch.

#include <algorithm>
#include <cmath>

#include "parshall/aggregate/fold.h"
#include "parshall/aggregate/functions/moments.h"
#include "parshall/aggregate/functions/registry.h"
#include "parshall/base/simd.h"
#include "parshall/base/strings.h"
#include "parshall/expr/cast.h"
#include "parshall/expr/kernel.h"
#include "parshall/expr/narrow.h"

namespace parshall {
namespace {

/// A total of any length, so that a sum overflows only if its result does.
struct ExactTotal {
  Int128 low = 0;
  /// Multiples of 2^128.
  int64_t wraps = 0;

  void operator+=(Int128 value) {
    if (__builtin_add_overflow(low, value, &low)) wraps += value < 0 ? -1 : 1;
  }
  void operator+=(const ExactTotal& other) {
    *this += other.low;
    wraps += other.wraps;
  }
};

PARSHALL_VECTORIZED Int128 SumAndConvert(std::span<const int64_t> values, double* reals) {
  // The halves cannot overflow within a batch, and unlike 128-bit sums they fit vector lanes.
  constexpr uint64_t kBias = uint64_t{1} << 63;
  uint64_t high = 0;
  uint64_t low = 0;
  for (size_t i = 0; i < values.size(); ++i) {
    const uint64_t biased = static_cast<uint64_t>(values[i]) ^ kBias;
    high += biased >> 32;
    low += biased & 0xFFFFFFFF;
    reals[i] = ToDoubleInLanes(values[i]);
  }
  return (Int128{high} << 32) + low - Int128{kBias} * std::ssize(values);
}

struct Summary {
  struct State {
    Moments moments;
    double real_total = 0;
    ExactTotal exact_total;
    void Fields(auto visit) {
      visit("count", moments.count);
      visit("mean", moments.mean);
      visit("squares", moments.squares);
      visit("real_total", real_total);
      visit("exact_total", exact_total.low);
      visit("exact_wraps", exact_total.wraps);
    }
  };

  Type type;

  void Reduce(State& state, Rows& rows) const {
    const Vector* narrow =
        type.is(Kind::kDecimal) ? rows.evaluator().Narrow(rows.args()[0]) : nullptr;
    const Bits present = narrow != nullptr ? rows.selected() & narrow->valid : rows.Present();
    Vector converted(present);
    std::span<const double> reals;
    if (type.is_floating()) {
      reals = rows.Dense<double>(0, present);
    } else {
      double* next = converted.Allocate<double>();
      reals = {next, static_cast<size_t>(present.Count())};
      if (type.is_integer()) {
        state.exact_total += SumAndConvert(rows.Dense<int64_t>(0, present), next);
      } else if (narrow != nullptr) {
        const std::span values = rows.Dense<int64_t>(*narrow, present);
        state.exact_total += SumAndConvert(values, next);
        NarrowToReals(values, type.scale, next);
      } else {
        for (const Int128 value : rows.Dense<Int128>(0, present)) {
          state.exact_total += value;
          *next++ = DecimalToDouble(value, type.scale);
        }
      }
    }
    double sum = 0;
    state.moments.Merge(Moments::Of(reals, &sum));
    state.real_total += sum;
  }

  static Statistic statistic() { return Statistic::kSummary; }

  /// By group it serves only the variances; Total does the rest.
  static void ReduceEach(auto state_of, Rows& rows) {
    rows.ForEach<double>(
        [&](int64_t row, double value) { state_of(row).moments.Merge(Moments::Of(value)); });
  }

  static void Merge(State& state, const State& other) {
    state.moments.Merge(other.moments);
    state.real_total += other.real_total;
    state.exact_total += other.exact_total;
  }
};

/// The fold of sum and avg by group, where a small buffer matters more than a shared one.
template <class T>
struct Total {
  struct State {
    int64_t count = 0;
    std::conditional_t<std::is_same_v<T, double>, double, ExactTotal> total{};
    void Fields(auto visit) {
      visit("count", count);
      visit("total", total);
    }
  };

  static void ReduceEach(auto state_of, Rows& rows) {
    rows.ForEach<T>([&](int64_t row, T value) {
      State& state = state_of(row);
      ++state.count;
      state.total += value;
    });
  }
  static void Merge(State& state, const State& other) {
    state.count += other.count;
    state.total += other.total;
  }

  static Summary::State AsSummary(const State& state) {
    if constexpr (std::is_same_v<T, double>) {
      return {.moments = {.count = state.count}, .real_total = state.total};
    } else {
      return {.moments = {.count = state.count}, .exact_total = state.total};
    }
  }
};

Type ResultType(const std::string& name, const Type& type) {
  const auto decimal = [](int precision, int scale) {
    return Type::Decimal(std::min(precision, kMaxDigits), std::min(scale, kMaxDigits));
  };
  if (name == "sum" && type.is_integer()) return Kind::kBigInt;
  if (name == "sum" && type.is(Kind::kDecimal)) return decimal(type.precision + 10, type.scale);
  if (name == "avg" && type.is(Kind::kDecimal)) return decimal(type.precision + 4, type.scale + 4);
  return Kind::kDouble;
}

/// The sum, or nothing on overflow.
std::optional<Scalar> Sum(const Summary::State& state, const Type& result) {
  const Int128 total = state.exact_total.low;
  if (result.is(Kind::kDouble)) return state.real_total;
  if (state.exact_total.wraps != 0) return std::nullopt;
  if (result.is_integer() && total == static_cast<int64_t>(total))
    return static_cast<int64_t>(total);
  if (!result.is_integer() && FitsDigits(total, result.precision)) return total;
  return std::nullopt;
}

std::optional<Scalar> Average(const Summary::State& state, const Type& type, const Type& result) {
  const int64_t count = state.moments.count;
  const Int128 total = state.exact_total.low;
  if (type.is_floating()) {
    // Ten times 0.1 does not add up to 1, yet the average must be 0.1.
    const bool constant = state.moments.squares == 0 && std::abs(state.moments.mean) > 1e-100;
    return constant ? state.moments.mean : state.real_total / static_cast<double>(count);
  }
  if (type.is_integer()) {
    return static_cast<double>(static_cast<long double>(total) / static_cast<long double>(count));
  }
  const Int128 shift = PowerOfTen(result.scale - type.scale);
  const auto whole = Rescale(total / count, type.scale, result.scale, Rounding::kHalfUp);
  if (state.exact_total.wraps != 0 || !whole) return std::nullopt;
  const Int128 average = *whole + Divide(total % count * shift, count, Rounding::kHalfUp);
  return FitsDigits(average, result.precision) ? std::optional<Scalar>(average) : std::nullopt;
}

Scalar Spread(const Moments& moments, const std::string& name) {
  const int64_t freedom = moments.count - (name.ends_with("_pop") ? 0 : 1);
  if (freedom == 0) return {};
  const double variance = moments.squares / static_cast<double>(freedom);
  return name.starts_with("std") ? std::sqrt(variance) : variance;
}

auto Finisher(const std::string& function, const Expr* value) {
  return [=, type = value->type, result = ResultType(function, value->type),
          text = value->text](const Summary::State& state) {
    if (state.moments.count == 0) return Scalar();
    if (function != "sum" && function != "avg") return Spread(state.moments, function);
    const auto exact = function == "sum" ? Sum(state, result) : Average(state, type, result);
    if (exact) return *exact;
    throw Error(ErrorKind::kData, Concat("overflow: the ", function, " of ", text, " does not fit ",
                                         result.ToString()));
  };
}

template <class T>
AggregateCall BindTotal(const std::string& function, const Expr* value) {
  return MakeCall("sum and count", Total<T>(), {value}, ResultType(function, value->type),
                  [finish = Finisher(function, value)](const typename Total<T>::State& state) {
                    return finish(Total<T>::AsSummary(state));
                  });
}

/// The sum or average of durations. As in Spark, the average is rounded to a microsecond.
AggregateCall BindDurations(ExprPool& pool, const std::string& function, const Expr* value) {
  const auto finish = [function, text = value->text](const Total<int64_t>::State& state) {
    if (state.count == 0) return Scalar();
    const Int128 micros =
        Divide(state.total.low, function == "sum" ? 1 : state.count, Rounding::kHalfUp);
    if (micros == static_cast<int64_t>(micros)) return Scalar(static_cast<int64_t>(micros));
    throw Error(ErrorKind::kData, Concat("overflow: the sum of ", text, " is too long a duration"));
  };
  return MakeCall("sum and count", Total<int64_t>(),
                  {pool.Call(Op::kAsCount, Kind::kBigInt, {value}, SameValues)},
                  Kind::kTimeInterval, finish);
}

}  // namespace

ArrayPtr SummaryBuffer(const Moments& moments, double real_total, Int128 exact_total) {
  return Saved(Summary::State{moments, real_total, {exact_total}});
}

AggregateCall BindSummary(ExprPool& pool, const std::string& name, const Exprs& args) {
  const std::string function = name == "mean" ? "avg" : name;
  if (args[0]->type.is_duration() && (function == "sum" || function == "avg")) {
    return BindDurations(pool, function, args[0]);
  }
  const Expr* value = CoerceToNumber(pool, args[0]);
  return MakeCall("sum, mean and variance", Summary{value->type}, {value},
                  ResultType(function, value->type), Finisher(function, value));
}

AggregateCall BindGroupedSummary(ExprPool& pool, const std::string& name, const Exprs& args) {
  const std::string function = name == "mean" ? "avg" : name;
  if (function != "sum" && function != "avg") {
    return BindSummary(pool, name, {Coerce(pool, args[0], Kind::kDouble)});
  }
  if (args[0]->type.is_duration()) return BindDurations(pool, function, args[0]);
  const Expr* value = CoerceToNumber(pool, args[0]);
  if (value->type.is_floating()) return BindTotal<double>(function, value);
  return (value->type.is_integer() ? BindTotal<int64_t> : BindTotal<Int128>)(function, value);
}

}  // namespace parshall
