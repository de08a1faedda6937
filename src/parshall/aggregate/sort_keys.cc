#include "parshall/aggregate/sort_keys.h"

#include <algorithm>
#include <array>
#include <bit>
#include <memory>
#include <numeric>
#include <span>

namespace parshall {
namespace {

/// Sorts by the 22 highest bits in which the keys differ, in two counting passes, and then each
/// run of keys that share them. On a batch that is several times faster than std::sort.
void SortByBits(std::span<int64_t> keys, int64_t* spare) {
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
    SortByBits({run.begin(), run.end()}, spare);
    at = run.end();
  }
}

}  // namespace

void SortKeys(std::vector<int64_t>& keys) {
  SortByBits(keys, std::make_unique_for_overwrite<int64_t[]>(keys.size()).get());
}

void SortKeys(std::vector<Int128>& keys) {
  std::vector<int64_t> narrow(keys.begin(), keys.end());
  if (!std::ranges::equal(keys, narrow)) return std::sort(keys.begin(), keys.end());
  SortKeys(narrow);
  std::ranges::copy(narrow, keys.begin());
}

}  // namespace parshall
