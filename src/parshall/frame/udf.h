#pragma once

// Users' functions of a row, of a partition and of a group.

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "parshall/accumulate/tally.h"
#include "parshall/types/typed_column.h"

namespace parshall {

/// Gives one batch after another, and null at the end.
using NextBatch = std::function<BatchPtr()>;

namespace internal {

/// The accumulators that a function is seen to hold. It is asked before each action.
using FindTallies = std::function<Tallies()>;

struct UserFunction {
  /// Without parameters, the function takes any arguments as they are, and they may have names.
  std::optional<std::vector<ArrowTypePtr>> parameters;
  ArrowTypePtr result;
  std::function<ArrayPtr(const Arrays& args, const std::vector<std::string>& names, int64_t rows)>
      call;
  FindTallies find_tallies;
};

template <class Result, class... Parameters>
Arguments<std::remove_cvref_t<Parameters>...> ArgumentsOf(std::function<Result(Parameters...)>);

template <class F>
using CallArguments = decltype(ArgumentsOf(std::function(std::declval<F>())));
template <class F>
using CallResult = typename decltype(std::function(std::declval<F>()))::result_type;

/// A function over batches, with its name for messages and plans.
template <class Signature>
struct Operator {
  template <class F>
    requires std::is_constructible_v<std::function<Signature>, F>
  Operator(F function)  // NOLINT(google-explicit-constructor)
      : find_tallies([found = CapturedBy(function)] { return found; }), call(std::move(function)) {}

  FindTallies find_tallies;
  std::function<Signature> call;
  std::string name = "lambda";
};

}  // namespace internal

/// A lambda or function whose parameters and result are bool, int64_t, double, std::string,
/// std::string_view, Date or Timestamp, or a std::optional of one.
template <class F>
concept RowFunction =
    internal::CallArguments<F>::kSupported && internal::ColumnValue<internal::CallResult<F>>;

/// A function of one row, ready to be registered with a Session. Several threads call it at once.
/// A null for a parameter that is no std::optional gives null without a call.
class Udf {
 public:
  template <RowFunction F>
  Udf(F function) {  // NOLINT(google-explicit-constructor)
    constexpr internal::ColumnKind kKind = internal::KindOf<internal::CallResult<F>>();
    internal::UserFunction parts{
        .parameters = internal::CallArguments<F>::Types(),
        .result = ArrowTypeOf(kKind),
        .call = nullptr,
        .find_tallies = [found = internal::CapturedBy(function)] { return found; }};
    parts.call = [function = std::move(function)](const Arrays& args, const auto&, int64_t rows) {
      internal::ColumnWriter results(kKind, rows);
      internal::CallArguments<F>::ForEach(args, rows, [&](int64_t row, auto&&... values) {
        results.Set(row, function(std::forward<decltype(values)>(values)...));
      });
      return results.Finish();
    };
    parts_ = std::make_shared<const internal::UserFunction>(std::move(parts));
  }

  /// This constructor and `parts` are not part of the API.
  explicit Udf(internal::UserFunction parts)
      : parts_(std::make_shared<const internal::UserFunction>(std::move(parts))) {}
  const std::shared_ptr<const internal::UserFunction>& parts() const { return parts_; }

 private:
  std::shared_ptr<const internal::UserFunction> parts_;
};

/// Called for each partition, even an empty one, with its batches. It gives the new batches.
using PartitionFunction = internal::Operator<NextBatch(NextBatch)>;
/// Called for each group with its keys, as one row, and all its rows. It gives the new rows.
using GroupFunction = internal::Operator<BatchPtr(const BatchPtr& keys, const BatchPtr& rows)>;

}  // namespace parshall
