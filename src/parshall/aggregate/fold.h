#pragma once

// How the built-in aggregators are written.

#include <concepts>
#include <vector>

#include "parshall/aggregate/aggregator.h"
#include "parshall/aggregate/buffer_columns.h"

namespace parshall {

using internal::DamagedBuffer;

/// Folds a batch into one state.
template <class F>
concept FoldsBatches =
    requires(const F& fold, typename F::State& state, Rows& rows) { fold.Reduce(state, rows); };

/// Folds each row into `state_of(row)`.
template <class F>
concept FoldsRows = requires(const F& fold, typename F::State& (*state_of)(int64_t), Rows& rows) {
  fold.ReduceEach(state_of, rows);
};

template <class F>
concept FoldsFacts = requires(const F& fold, typename F::State& state, const ColumnFacts& facts) {
  { fold.ReduceFacts(state, facts) } -> std::same_as<bool>;
};

/// A default-constructed State is the zero.
template <class F>
concept Fold =
    (FoldsBatches<F> || FoldsRows<F>) && requires(const F& fold, typename F::State& state) {
      fold.Merge(state, std::as_const(state));
      state.Fields([](const char*, auto&) {});
    };

template <Fold F>
class FoldBuffers final : public Buffers {
 public:
  using State = typename F::State;

  explicit FoldBuffers(F fold) : fold_(std::move(fold)) {}

  static const State& StateOf(const Buffers& buffers, int64_t group = 0) {
    return static_cast<const FoldBuffers&>(buffers).states_[group];
  }

  void Resize(int64_t groups) override { states_.resize(groups); }

  void Reduce(Rows& rows, GroupIds groups) override {
    State* states = states_.data();
    if (groups.empty()) {
      if constexpr (FoldsBatches<F>) {
        fold_.Reduce(*states, rows);
      } else {
        fold_.ReduceEach([states](int64_t) -> State& { return *states; }, rows);
      }
    } else if constexpr (FoldsRows<F>) {
      fold_.ReduceEach([=](int64_t row) -> State& { return states[groups[row]]; }, rows);
    } else {
      throw Error(ErrorKind::kInternal, "this aggregator cannot be grouped");
    }
  }

  bool ReduceFacts([[maybe_unused]] const ColumnFacts& facts) override {
    if constexpr (FoldsFacts<F>) return fold_.ReduceFacts(states_[0], facts);
    return false;
  }

  ArrayPtr Save(int64_t first, int64_t count) override {
    return internal::SaveBuffers(std::span(states_).subspan(first, count));
  }

  void Merge(const ArrayPtr& saved, GroupIds groups) override {
    internal::LoadBuffers<State>(*saved, std::ssize(groups), [&](int64_t row, const State& other) {
      fold_.Merge(states_[groups[row]], other);
    });
  }

  void MergeFirst(Buffers& other) override { fold_.Merge(states_[0], StateOf(other)); }
  int64_t Bytes() override { return internal::EstimateBytes(states_); }

 private:
  F fold_;
  std::vector<State> states_;
};

template <Fold F>
Measure MakeMeasure(std::string name, const F& fold, Exprs args) {
  Aggregator aggregator = [fold] { return std::make_unique<FoldBuffers<F>>(fold); };
  Measure measure{
      .name = std::move(name), .aggregator = std::move(aggregator), .args = std::move(args)};
  if constexpr (requires { fold.statistic(); }) measure.statistic = fold.statistic();
  return measure;
}

/// One state as Buffers::Save gives it.
template <class State>
ArrayPtr Saved(State state) {
  return internal::SaveBuffers(std::span<State>(&state, 1));
}

/// `finish` takes the fold's State.
template <Fold F, class Finish>
AggregateCall MakeCall(std::string name, const F& fold, Exprs args, const Type& type,
                       Finish finish) {
  return {
      .measure = MakeMeasure(std::move(name), fold, std::move(args)),
      .type = type,
      .finish = [type, finish = std::move(finish)](Buffers& buffers, int64_t first, int64_t count) {
        return ScalarsToArrow(type, count, [&](int64_t row) -> Scalar {
          return finish(FoldBuffers<F>::StateOf(buffers, first + row));
        });
      }};
}

}  // namespace parshall
