// Each batch is sorted once. Its runs then give the counts, and every other value the quantiles.

#include "parshall/profile/numbers.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <memory>
#include <numeric>

namespace parshall {
namespace {

/// A rank is then off by at most 0.25% of the rows.
constexpr size_t kLevelCapacity = 2000;

/// Sorts by the 22 highest bits in which the keys differ, in two counting passes, and then each
/// run of keys that share them. On a batch that is several times faster than std::sort.
void Sort(std::span<int64_t> keys, int64_t* spare) {
  constexpr int kBits = 11;
  constexpr uint64_t kMask = (1 << kBits) - 1;
  if (std::ranges::is_sorted(keys)) return;
  if (keys.size() < 256) return static_cast<void>(std::ranges::sort(keys));
  const auto [least, most] = std::ranges::minmax(keys);
  const auto base = static_cast<uint64_t>(least);
  const auto width = static_cast<int>(std::bit_width(static_cast<uint64_t>(most) - base));
  const int shift = std::max(0, width - 2 * kBits);
  const auto top = [=](int64_t key) { return (static_cast<uint64_t>(key) - base) >> shift; };
  const auto pass = [&](std::span<const int64_t> from, int64_t* to, int skipped) {
    std::array<uint32_t, kMask + 1> starts{};
    for (const int64_t key : from) ++starts[top(key) >> skipped & kMask];
    std::exclusive_scan(starts.begin(), starts.end(), starts.begin(), 0U);
    for (const int64_t key : from) to[starts[top(key) >> skipped & kMask]++] = key;
  };
  pass(keys, spare, 0);
  if (width <= kBits) return static_cast<void>(std::copy_n(spare, keys.size(), keys.begin()));
  pass({spare, keys.size()}, keys.data(), kBits);
  for (auto at = keys.begin(); (at = std::is_sorted_until(at, keys.end())) != keys.end();) {
    const auto run = std::ranges::equal_range(keys, top(*at), {}, top);
    Sort({run.begin(), run.end()}, spare);
    at = run.end();
  }
}

void Sort(std::vector<int64_t>& keys) {
  Sort(keys, std::make_unique_for_overwrite<int64_t[]>(keys.size()).get());
}

void Sort(std::vector<Int128>& keys) {
  std::vector<int64_t> narrow(keys.begin(), keys.end());
  if (!std::ranges::equal(keys, narrow)) return std::sort(keys.begin(), keys.end());
  Sort(narrow);
  std::ranges::copy(narrow, keys.begin());
}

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
  Sort(keys);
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
    keys.erase(keys.begin(), std::ranges::upper_bound(keys, OrderKey(-HUGE_VAL)));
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
}

template struct NumberBuffer<int64_t>;
template struct NumberBuffer<Int128>;
template struct NumberBuffer<double>;

}  // namespace parshall
