#include <algorithm>
#include <cmath>

#include "parshall/aggregate/fold.h"
#include "parshall/aggregate/functions/moments.h"
#include "parshall/aggregate/functions/registry.h"
#include "parshall/expr/cast.h"

namespace parshall {
namespace {

struct Correlation {
  struct State {
    Moments x;
    Moments y;
    double products = 0;
    void Fields(auto visit) {
      visit("x", x);
      visit("y", y);
      visit("products", products);
    }
  };

  static void Reduce(State& state, Rows& rows) {
    const Bits present = rows.Present();
    const std::span<const double> x = rows.Dense<double>(0, present);
    const std::span<const double> y = rows.Dense<double>(1, present);
    double sum = 0;
    State batch{.x = Moments::Of(x, &sum), .y = Moments::Of(y, &sum)};
    batch.products = CentredProducts(x, batch.x.mean, y, batch.y.mean);
    Merge(state, batch);
  }

  static void ReduceEach(auto state_of, Rows& rows) {
    const auto* y = rows.evaluator().Flat(rows.args()[1]).data<double>();
    rows.ForEach<double>([&](int64_t row, double x) {
      Merge(state_of(row), {.x = Moments::Of(x), .y = Moments::Of(y[row])});
    });
  }

  static void Merge(State& state, const State& other) {
    state.products += other.products;
    if (state.x.count > 0 && other.x.count > 0) {
      state.products += (other.x.mean - state.x.mean) * (other.y.mean - state.y.mean) *
                        state.x.JoinWeight(other.x);
    }
    state.x.Merge(other.x);
    state.y.Merge(other.y);
  }

  static Scalar Finish(const State& state) {
    if (state.x.count < 2 || state.x.squares == 0 || state.y.squares == 0) return {};
    const double product = state.x.squares * state.y.squares;
    const double scale = std::isnormal(product)
                             ? std::sqrt(product)
                             : std::sqrt(state.x.squares) * std::sqrt(state.y.squares);
    // Rounding could otherwise take a perfect correlation past a bound of 1.
    return std::clamp(state.products / scale, -1.0, 1.0);
  }
};

}  // namespace

AggregateCall BindCorrelation(ExprPool& pool, const std::string& name, const Exprs& args) {
  return MakeCall(name, Correlation(),
                  {Coerce(pool, args[0], Kind::kDouble), Coerce(pool, args[1], Kind::kDouble)},
                  Kind::kDouble, Correlation::Finish);
}

}  // namespace parshall
