#pragma once

#include <concepts>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <utility>

#include "parshall/aggregate/buffer_fields.h"
#include "parshall/aggregate/rows.h"

namespace parshall {

/// What a file's footer says exactly about one column of one partition.
struct ColumnFacts {
  int64_t rows = 0;
  int64_t nulls = 0;
  /// The least and the greatest value, for the types laid out as int64.
  std::optional<std::pair<int64_t, int64_t>> range;
};

/// An aggregator's running state.
class Buffer {
 public:
  virtual ~Buffer() = default;
};

/// A description of how to fold rows, with no state of its own, so threads share it. Rows and
/// merges come in any order: Merge must be associative and commutative, with Zero its identity.
class Aggregator {
 public:
  virtual ~Aggregator() = default;

  virtual std::unique_ptr<Buffer> Zero() const = 0;
  virtual void Reduce(Buffer& buffer, Rows& rows) const = 0;
  /// Folds in a whole partition without its rows. Returns false, having done nothing, if the facts
  /// about the measure's `footer_column` are not enough.
  virtual bool ReduceFacts(Buffer& buffer, const ColumnFacts& facts) const = 0;
  virtual void Merge(Buffer& buffer, const Buffer& other) const = 0;

  /// The buffer as an Arrow struct of one row, and back.
  virtual std::shared_ptr<arrow::Array> Save(const Buffer& buffer) const = 0;
  virtual std::unique_ptr<Buffer> Load(const arrow::Array& saved) const = 0;
};

/// What an aggregator's author writes. A default-constructed State is the zero.
template <class F>
concept Fold = requires(const F& fold, typename F::State& state, Rows& rows) {
  fold.Reduce(state, rows);
  fold.Merge(state, std::as_const(state));
  state.Fields([](const char*, auto&) {});
};

template <class F>
concept FoldsFacts = requires(const F& fold, typename F::State& state, const ColumnFacts& facts) {
  { fold.ReduceFacts(state, facts) } -> std::same_as<bool>;
};

/// Makes an Aggregator of a Fold.
template <Fold F>
class AggregatorOf final : public Aggregator {
 public:
  using State = typename F::State;

  explicit AggregatorOf(F fold) : fold_(std::move(fold)) {}

  static const State& StateOf(const Buffer& buffer) {
    return static_cast<const Holder&>(buffer).state;
  }

  std::unique_ptr<Buffer> Zero() const override { return std::make_unique<Holder>(); }
  void Reduce(Buffer& buffer, Rows& rows) const override { fold_.Reduce(Mutable(buffer), rows); }
  bool ReduceFacts([[maybe_unused]] Buffer& buffer,
                   [[maybe_unused]] const ColumnFacts& facts) const override {
    if constexpr (FoldsFacts<F>) return fold_.ReduceFacts(Mutable(buffer), facts);
    return false;
  }
  void Merge(Buffer& buffer, const Buffer& other) const override {
    fold_.Merge(Mutable(buffer), StateOf(other));
  }
  std::shared_ptr<arrow::Array> Save(const Buffer& buffer) const override {
    return FieldsToArrow(SaveFields(StateOf(buffer)));
  }
  std::unique_ptr<Buffer> Load(const arrow::Array& saved) const override {
    std::unique_ptr<Buffer> buffer = Zero();
    Mutable(*buffer) = LoadFields<State>(FieldsFromArrow(saved));
    return buffer;
  }

 private:
  struct Holder final : Buffer {
    State state;
  };
  static State& Mutable(Buffer& buffer) { return static_cast<Holder&>(buffer).state; }

  F fold_;
};

/// An aggregator over given arguments: one thing that a scan computes.
struct Measure {
  /// Names the fold and its settings. Measures with equal names, arguments and filters are one.
  std::string name;
  std::shared_ptr<const Aggregator> aggregator;
  Exprs args;
  const Expr* filter = nullptr;
  /// The column whose facts may stand in for the rows.
  std::optional<int> footer_column;
};

template <Fold F>
Measure MakeMeasure(std::string name, F fold, Exprs args) {
  std::shared_ptr<const Aggregator> aggregator = std::make_shared<AggregatorOf<F>>(std::move(fold));
  return Measure{
      .name = std::move(name), .aggregator = std::move(aggregator), .args = std::move(args)};
}

/// A call such as avg(x). The last step stands apart from the aggregator so that calls can share a
/// buffer: sum, avg and stddev of a column read it once.
struct AggregateCall {
  Measure measure;
  Type type;
  std::function<Scalar(const Buffer&)> finish;
};

/// `finish` takes the fold's State.
template <Fold F, class Finish>
AggregateCall MakeCall(std::string name, F fold, Exprs args, const Type& type, Finish finish) {
  return {.measure = MakeMeasure(std::move(name), std::move(fold), std::move(args)),
          .type = type,
          .finish = [finish = std::move(finish)](const Buffer& buffer) -> Scalar {
            return finish(AggregatorOf<F>::StateOf(buffer));
          }};
}

}  // namespace parshall
