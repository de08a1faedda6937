#include <cmath>

#include "parshall/aggregate/fold.h"
#include "parshall/aggregate/functions/moments.h"
#include "parshall/aggregate/functions/registry.h"
#include "parshall/expr/cast.h"

namespace parshall {
namespace {

/// The third and fourth central moments, which skewness and kurtosis share.
struct HigherMoments {
  struct State {
    Moments lower;
    double cubes = 0;
    double fourths = 0;
    void Fields(auto visit) {
      visit("lower", lower);
      visit("cubes", cubes);
      visit("fourths", fourths);
    }
  };

  static void Reduce(State& state, Rows& rows) {
    const std::span<const double> values = rows.Dense<double>(0, rows.Present());
    double sum = 0;
    State batch{.lower = Moments::Of(values, &sum)};
    for (const double value : values) {
      const double distance = value - batch.lower.mean;
      batch.cubes += distance * distance * distance;
      batch.fourths += distance * distance * distance * distance;
    }
    Merge(state, batch);
  }

  static void ReduceEach(auto state_of, Rows& rows) {
    rows.ForEach<double>(
        [&](int64_t row, double value) { Merge(state_of(row), {.lower = Moments::Of(value)}); });
  }

  /// Each side's sums are moved from its own mean to the joint one by the binomial theorem.
  static void Merge(State& state, const State& other) {
    if (other.lower.count == 0) return;
    if (state.lower.count == 0) {
      state = other;
      return;
    }
    const double distance = other.lower.mean - state.lower.mean;
    const auto count = static_cast<double>(state.lower.count + other.lower.count);
    State joint{.lower = state.lower};
    const auto add = [&](const State& side, double shift) {
      const double squares = side.lower.squares;
      const double shifted = static_cast<double>(side.lower.count) * shift * shift;
      joint.cubes += side.cubes + shift * (3 * squares + shifted);
      joint.fourths += side.fourths + shift * (4 * side.cubes + shift * (6 * squares + shifted));
    };
    add(state, -distance * static_cast<double>(other.lower.count) / count);
    add(other, distance * static_cast<double>(state.lower.count) / count);
    joint.lower.Merge(other.lower);
    state = joint;
  }

  static Scalar Skewness(const State& state) {
    const double squares = state.lower.squares;
    if (squares == 0) return {};
    return std::sqrt(static_cast<double>(state.lower.count) / squares) * (state.cubes / squares);
  }

  static Scalar Kurtosis(const State& state) {
    const double squares = state.lower.squares;
    if (squares == 0) return {};
    return static_cast<double>(state.lower.count) * (state.fourths / squares) / squares - 3;
  }
};

}  // namespace

AggregateCall BindShape(ExprPool& pool, const std::string& name, const Exprs& args) {
  return MakeCall("higher moments", HigherMoments(), {Coerce(pool, args[0], Kind::kDouble)},
                  Kind::kDouble,
                  name == "skewness" ? HigherMoments::Skewness : HigherMoments::Kurtosis);
}

}  // namespace parshall
