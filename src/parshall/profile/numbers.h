#pragma once

#include <cstdint>
#include <span>

#include "parshall/aggregate/functions/distinct_sketch.h"
#include "parshall/aggregate/functions/moments.h"
#include "parshall/aggregate/functions/quantile_sketch.h"
#include "parshall/profile/frequent.h"

namespace parshall {

/// What a profile keeps of values that are laid out as int64_t, Int128 or double.
template <class T>
struct NumberBuffer {
  using Key = typename QuantileSketch<T>::Key;

  FrequentValues<Key> frequent;
  DistinctState distinct;
  /// The quantiles and the moments leave out NaN and the infinities.
  typename QuantileSketch<T>::State quantiles;
  Moments moments;
  int64_t nans = 0;
  int64_t infinities = 0;
  /// These are among the infinities.
  int64_t negative_infinities = 0;

  void Add(std::span<const T> values);
  void Merge(const NumberBuffer& other);
};

extern template struct NumberBuffer<int64_t>;
extern template struct NumberBuffer<Int128>;
extern template struct NumberBuffer<double>;

}  // namespace parshall
