// Each batch is sorted once. Its runs then give the counts, and every other value the quantiles.

#include "parshall/profile/numbers.h"

#include <algorithm>
#include <cmath>
#include <memory>

#include "parshall/aggregate/sort_keys.h"

namespace parshall {
namespace {

/// A rank is then off by at most 0.25% of the rows.
constexpr size_t kLevelCapacity = 2000;

/// The runs of equal keys, of which there is at least one.
template <class Key>
std::span<const Repeated<Key>> RunsOf(const std::vector<Key>& keys, Repeated<Key>* runs) {
  // Without a branch, which would often be guessed wrong. Each run first notes where it ends.
  size_t last = 0;
  for (size_t i = 0; i < keys.size(); ++i) {
    last += i > 0 && keys[i] != keys[i - 1] ? 1 : 0;
    runs[last] = {keys[i], static_cast<int64_t>(i) + 1};
  }
  for (size_t run = last; run > 0; --run) runs[run].count -= runs[run - 1].count;
  return {runs, last + 1};
}

}  // namespace

template <class T>
void NumberBuffer<T>::Add(std::span<const T> values) {
  if (values.empty()) return;
  std::vector<Key> keys(values.size());
  std::ranges::transform(values, keys.begin(), [](T v) { return QuantileSketch<T>::KeyOf(v); });
  SortKeys(keys);
  const auto room = std::make_unique_for_overwrite<Repeated<Key>[]>(keys.size());
  const std::span<const Repeated<Key>> runs = RunsOf(keys, room.get());
  frequent.Add(runs, std::ssize(keys));
  for (const Repeated<Key>& run : runs)
    DistinctSketch<Key>().Add(distinct, DistinctHash(run.value));

  if constexpr (std::is_same_v<T, double>) {
    nans += keys.end() - std::ranges::upper_bound(keys, OrderKey(HUGE_VAL));
    keys.erase(std::ranges::upper_bound(keys, OrderKey(HUGE_VAL)), keys.end());
    infinities += std::ssize(keys);
    keys.erase(std::ranges::lower_bound(keys, OrderKey(HUGE_VAL)), keys.end());
    const auto finite = std::ranges::upper_bound(keys, OrderKey(-HUGE_VAL));
    negative_infinities += finite - keys.begin();
    keys.erase(keys.begin(), finite);
    infinities -= std::ssize(keys);
  }
  std::vector<double> reals(keys.size());
  std::ranges::transform(keys, reals.begin(), [](Key key) {
    return static_cast<double>(QuantileSketch<T>::ValueOf(key));
  });
  double sum = 0;
  moments.Merge(Moments::Of(reals, &sum));
  QuantileSketch<T>{kLevelCapacity}.AddSorted(quantiles, keys);
}

template <class T>
void NumberBuffer<T>::Merge(const NumberBuffer& other) {
  frequent.Merge(other.frequent);
  DistinctSketch<Key>().Merge(distinct, other.distinct);
  QuantileSketch<T>{kLevelCapacity}.Merge(quantiles, other.quantiles);
  moments.Merge(other.moments);
  nans += other.nans;
  infinities += other.infinities;
  negative_infinities += other.negative_infinities;
}

template struct NumberBuffer<int64_t>;
template struct NumberBuffer<Int128>;
template struct NumberBuffer<double>;

}  // namespace parshall
