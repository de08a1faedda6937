#pragma once

// Turns a function of one row into a kernel over vectors.

#include <algorithm>
#include <optional>
#include <string>
#include <tuple>
#include <utility>

#include "parshall/expr/expr.h"

namespace parshall {

/// A row's way of raising an error. The reason must be a string literal.
struct Failure {
  const char* reason = nullptr;
  bool is_parse_error = false;
};

inline constexpr Failure kOverflow{"arithmetic overflow"};
inline constexpr Failure kDivisionByZero{"division by zero"};

/// A value, a null or a failure. It converts from each, so a row function just returns one.
template <class T>
struct Outcome {
  // NOLINTBEGIN(google-explicit-constructor)
  Outcome(T result) : value(std::move(result)) {}
  Outcome(std::nullopt_t) {}
  Outcome(Failure why) : failure(why) {}
  // NOLINTEND(google-explicit-constructor)
  Outcome(std::optional<T> result, Failure otherwise)
      : value(std::move(result)), failure(otherwise) {}

  std::optional<T> value;
  Failure failure;
};

inline Bits AllValid(const Inputs& inputs) {
  Bits valid = inputs[0]->valid;
  for (size_t i = 1; i < inputs.size(); ++i) valid &= inputs[i]->valid;
  return valid;
}

/// Calls `compute(row)` for the given rows; the others are null. `Out` is a layout's type, or
/// std::string for new text.
template <class Out, class Compute>
Vector Produce(const Bits& rows, Compute compute) {
  constexpr bool kNewText = std::is_same_v<Out, std::string>;
  using Stored = std::conditional_t<kNewText, Text, Out>;
  Vector out(rows);
  Stored* values = nullptr;
  if constexpr (std::is_same_v<Out, bool>) {
    out.truth = Bits(out.size(), false);
  } else {
    values = out.Allocate<Stored>();
    std::fill_n(values, out.size(), Stored{});
  }
  rows.ForEach([&](int64_t row) {
    const Outcome<Out> result = compute(row);
    if (!result.value) {
      out.valid.Clear(row);
      if (result.failure.reason)
        out.Fail(row, result.failure.reason, result.failure.is_parse_error);
    } else if constexpr (std::is_same_v<Out, bool>) {
      if (*result.value) out.truth.Set(row);
    } else if constexpr (kNewText) {
      values[row] = out.Keep(*result.value);
    } else {
      values[row] = *result.value;
    }
  });
  return out;
}

/// A strict kernel from `Out function(In...)`, which may also return an Outcome<Out>.
template <class Out, class... In, class Function>
Kernel RowKernel(Function function) {
  return [function](const Inputs& in) {
    return [&]<size_t... kIndex>(std::index_sequence<kIndex...>) {
      return Produce<Out>(AllValid(in), [&](int64_t row) -> Outcome<Out> {
        return function(in[kIndex]->template at<In>(row)...);
      });
    }(std::index_sequence_for<In...>());
  };
}

/// The kernel of a function that cannot fail. It runs on null rows too, so it has no branch.
template <class Out, class... In, class Function>
Kernel TotalKernel(Function function) {
  return [function](const Inputs& in) {
    return [&]<size_t... kIndex>(std::index_sequence<kIndex...>) {
      Vector out(AllValid(in));
      const std::tuple columns(in[kIndex]->template data<In>()...);
      const auto compute = [&](int64_t row) { return function(std::get<kIndex>(columns)[row]...); };
      if constexpr (std::is_same_v<Out, bool>) {
        out.truth = Bits::From(out.size(), compute);
      } else {
        Out* values = out.Allocate<Out>();
        for (int64_t row = 0, size = out.size(); row < size; ++row) values[row] = compute(row);
      }
      return out;
    }(std::index_sequence_for<In...>());
  };
}

/// The values of the first argument, unchanged.
inline Vector SameValues(const Inputs& in) {
  Vector out(in[0]->valid);
  out.truth = in[0]->truth;
  out.values = in[0]->values;
  return out;
}

inline Vector Booleans(Bits valid, Bits truth) {
  Vector out(std::move(valid));
  out.truth = std::move(truth);
  return out;
}

/// The kernel, failing in each row where an argument is an infinite date or timestamp.
Kernel OfFiniteTimes(Kernel kernel, const std::vector<Type>& parameters);

}  // namespace parshall
