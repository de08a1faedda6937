#pragma once

// Users' aggregators.

#include <concepts>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "parshall/aggregate/buffer_columns.h"
#include "parshall/types/typed_column.h"

namespace parshall {
namespace internal {

/// For each row, the number of its group.
using GroupIds = std::span<const uint32_t>;

/// One buffer for each group.
class UserBuffers {
 public:
  virtual ~UserBuffers() = default;

  /// Adds zeros up to this many groups.
  virtual void Resize(int64_t groups) = 0;
  virtual void Reduce(const Arrays& args, GroupIds groups) = 0;
  /// For an aggregator that `takes_runs`: the rows up to ends[i] belong to groups[i].
  virtual void ReduceRuns(const Arrays& /*args*/, GroupIds /*groups*/, GroupIds /*ends*/) {}
  virtual void Merge(const ArrayPtr& saved, GroupIds groups) = 0;
  virtual ArrayPtr Save(int64_t first, int64_t count) = 0;
  virtual ArrayPtr Finish(int64_t first, int64_t count) = 0;
  virtual int64_t Bytes() = 0;
};

struct UserAggregator {
  /// If there are none, it takes any arguments as they are, and they may have names.
  std::optional<std::vector<ArrowTypePtr>> parameters;
  ArrowTypePtr result;
  /// Whether the aggregator wants each group's rows side by side.
  bool takes_runs = false;
  /// Whether only one thread at a time can run it, as in Python.
  bool is_serial = false;
  /// Gets the names of the arguments.
  std::function<std::unique_ptr<UserBuffers>(const std::vector<std::string>&)> make;
};

template <class Buffer, class Result, class Owner, class... Parameters>
Arguments<std::remove_cvref_t<Parameters>...> ArgumentsOf(Result (Owner::*)(Buffer&, Parameters...)
                                                              const);
template <class Buffer, class Result, class... Parameters>
Arguments<std::remove_cvref_t<Parameters>...> ArgumentsOf(Result (*)(Buffer&, Parameters...));

template <class A>
using ReduceArguments = decltype(ArgumentsOf<typename A::Buffer>(&A::Reduce));

template <class A>
using FinishResult = std::remove_cvref_t<decltype(std::declval<const A&>().Finish(
    std::declval<const typename A::Buffer&>()))>;

}  // namespace internal

/// What an aggregator's author writes:
///
///     struct Mean {
///       struct Buffer { double sum = 0; int64_t count = 0; };
///       static void Reduce(Buffer& buffer, double value);
///       static void Merge(Buffer& buffer, const Buffer& other);
///       static std::optional<double> Finish(const Buffer& buffer);
///     };
///
/// `Buffer{}` is the zero. Merge must be associative and commutative, with the zero its identity.
template <class A>
concept IncrementalAggregator =
    std::default_initializable<typename A::Buffer> && internal::ReduceArguments<A>::kSupported &&
    internal::ColumnValue<internal::FinishResult<A>> &&
    requires(const A& aggregator, typename A::Buffer& buffer) {
      { aggregator.Merge(buffer, std::as_const(buffer)) } -> std::same_as<void>;
    };

namespace internal {

template <IncrementalAggregator A>
class BuffersOf final : public UserBuffers {
 public:
  explicit BuffersOf(std::shared_ptr<const A> aggregator) : aggregator_(std::move(aggregator)) {}

  void Resize(int64_t groups) override { buffers_.resize(groups); }

  void Reduce(const Arrays& args, GroupIds groups) override {
    const A& aggregator = *aggregator_;
    Buffer* buffers = buffers_.data();
    ReduceArguments<A>::ForEach(args, std::ssize(groups), [&](int64_t row, auto... values) {
      using Result = decltype(aggregator.Reduce(buffers[0], std::move(values)...));
      static_assert(std::is_void_v<Result>, "Reduce changes its buffer, and returns nothing");
      aggregator.Reduce(buffers[groups[row]], std::move(values)...);
    });
  }

  void Merge(const ArrayPtr& saved, GroupIds groups) override {
    LoadBuffers<Buffer>(*saved, std::ssize(groups), [&](int64_t row, const Buffer& other) {
      aggregator_->Merge(buffers_[groups[row]], other);
    });
  }

  ArrayPtr Save(int64_t first, int64_t count) override {
    return SaveBuffers(std::span(buffers_).subspan(first, count));
  }

  ArrayPtr Finish(int64_t first, int64_t count) override {
    ColumnWriter results(KindOf<FinishResult<A>>(), count);
    for (int64_t row = 0; row < count; ++row) {
      results.Set(row, aggregator_->Finish(std::as_const(buffers_[first + row])));
    }
    return results.Finish();
  }

  int64_t Bytes() override { return EstimateBytes(buffers_); }

 private:
  using Buffer = typename A::Buffer;
  static_assert(!std::is_same_v<Buffer, bool>, "put the bool in a struct");

  std::shared_ptr<const A> aggregator_;
  std::vector<Buffer> buffers_;
};

}  // namespace internal

/// An aggregator, ready to be registered with a Session or a Suite. Threads share it.
class Udaf {
 public:
  template <IncrementalAggregator A>
  Udaf(A aggregator)  // NOLINT(google-explicit-constructor)
      : Udaf(internal::UserAggregator{
            .parameters = internal::ReduceArguments<A>::Types(),
            .result = ArrowTypeOf(internal::KindOf<internal::FinishResult<A>>()),
            .make = [shared = std::make_shared<const A>(std::move(aggregator))](const auto&) {
              return std::make_unique<internal::BuffersOf<A>>(shared);
            }}) {}

  /// This constructor and `parts` are not part of the API.
  explicit Udaf(internal::UserAggregator parts)
      : parts_(std::make_shared<const internal::UserAggregator>(std::move(parts))) {}
  const std::shared_ptr<const internal::UserAggregator>& parts() const { return parts_; }

 private:
  std::shared_ptr<const internal::UserAggregator> parts_;
};

}  // namespace parshall
