// A frame holds each group's values in memory. A check has check/order/statistics.h, which spills.

#include "parshall/aggregate/functions/order_statistic.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <vector>

#include "parshall/aggregate/fold.h"
#include "parshall/aggregate/functions/registry.h"
#include "parshall/aggregate/order_key.h"
#include "parshall/base/strings.h"
#include "parshall/expr/cast.h"
#include "parshall/expr/kernel.h"
#include "parshall/types/arrow_types.h"

namespace parshall {
namespace {

struct EveryValue {
  struct State {
    /// As OrderKey gives them.
    std::vector<int64_t> values;
    void Fields(auto visit) { visit("values", values); }
  };

  static void ReduceEach(auto state_of, Rows& rows) {
    rows.ForEach<double>(
        [&](int64_t row, double value) { state_of(row).values.push_back(OrderKey(value)); });
  }

  static void Merge(State& state, const State& other) {
    state.values.insert(state.values.end(), other.values.begin(), other.values.end());
  }

  static Scalar Percentile(std::vector<int64_t> values, const OrderStatistic& statistic) {
    if (values.empty()) return {};
    const PercentilePlace place(*statistic.share, std::ssize(values));
    const auto [lower, upper] = place.ranks();
    std::ranges::nth_element(values, values.begin() + lower);
    return statistic.Result(
        place.Between(FromOrderKey(values[lower]),
                      FromOrderKey(*std::min_element(values.begin() + upper, values.end()))));
  }
};

template <class T>
struct Frequencies {
  static constexpr bool kIsReal = std::is_same_v<T, double>;
  using Key = std::conditional_t<kIsReal, int64_t, Owned<T>>;

  struct State {
    std::map<Key, int64_t> rows;
    void Fields(auto visit) { visit("rows", rows); }
  };

  static void ReduceEach(auto state_of, Rows& rows) {
    rows.ForEach<T>([&](int64_t row, T value) {
      if constexpr (kIsReal) {
        ++state_of(row).rows[OrderKey(value)];
      } else {
        ++state_of(row).rows[Key(value)];
      }
    });
  }

  static void Merge(State& state, const State& other) {
    for (const auto& [value, rows] : other.rows) state.rows[value] += rows;
  }

  static Scalar Mode(const State& state) {
    if (state.rows.empty()) return {};
    const Key& mode =
        std::ranges::max_element(state.rows, {}, [](auto& entry) { return entry.second; })->first;
    if constexpr (kIsReal) {
      return FromOrderKey(mode);
    } else {
      return mode;
    }
  }
};

}  // namespace

bool IsOrderStatistic(const std::string& name) {
  return name == "median" || name == "percentile" || name == "mode";
}

OrderStatistic::OrderStatistic(ExprPool& pool, const std::string& name, const Exprs& args)
    : value(args[0]), type(value->type) {
  if (name == "mode") {
    if (!type.is_opaque()) return;
    TypeError(
        Concat("type error: mode takes plain values, and ", value->text, " is ", FullName(type)));
  }
  share = name == "median" ? 0.5 : ConstantNumber(args[1], "the percentage", 0, 1);
  if (type.is_interval()) {
    value =
        pool.Call("count as a double", Kind::kDouble, {value},
                  TotalKernel<double, int64_t>([](int64_t n) { return static_cast<double>(n); }));
  } else {
    type = Kind::kDouble;
    value = Coerce(pool, value, type);
  }
}

Scalar OrderStatistic::Result(double percentile) const {
  if (!type.is_interval()) return percentile;
  return percentile < 0x1p63 ? static_cast<int64_t>(percentile) : INT64_MAX;
}

std::array<int64_t, 2> PercentilePlace::ranks() const {
  return {static_cast<int64_t>(std::floor(position_)), static_cast<int64_t>(std::ceil(position_))};
}

double PercentilePlace::Between(double lower, double upper) const {
  if (OrderKey(lower) == OrderKey(upper)) return lower;
  return (std::ceil(position_) - position_) * lower + (position_ - std::floor(position_)) * upper;
}

AggregateCall BindOrderStatistic(ExprPool& pool, const std::string& name, const Exprs& args) {
  const OrderStatistic statistic(pool, name, args);
  if (statistic.share) {
    return MakeCall("every value", EveryValue(), {statistic.value}, statistic.type,
                    [statistic](const EveryValue::State& state) {
                      return EveryValue::Percentile(state.values, statistic);
                    });
  }
  return WithLayout(statistic.type.layout(), [&]<class T>(T) {
    return MakeCall("frequencies", Frequencies<T>(), {statistic.value}, statistic.type,
                    Frequencies<T>::Mode);
  });
}

}  // namespace parshall
