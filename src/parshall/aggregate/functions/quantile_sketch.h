#pragma once

// Quantiles, from a stack of compactors of equal capacity k (Manku, Rajagopalan and Lindsay,
// with the random offsets of Agarwal et al., "Mergeable summaries").
//
// A value at level h stands for 2^h rows. A full level is sorted and every other value moves up,
// which shifts any rank by at most 2^h, up or down by a coin. That happens at most n / (k 2^h)
// times, so the squares of the shifts add up to under 2 (n/k)^2, and by Hoeffding's inequality a
// rank is off by more than 5n/k with probability under 0.004.

#include <algorithm>
#include <cmath>
#include <vector>

#include "parshall/aggregate/fold.h"
#include "parshall/aggregate/hash.h"
#include "parshall/aggregate/order_key.h"

namespace parshall {

template <class T>
struct QuantileSketch {
  using Key = std::conditional_t<std::is_same_v<T, double>, int64_t, T>;

  struct State {
    int64_t count = 0;
    Key least = 0;
    Key most = 0;
    /// All but the first are sorted.
    std::vector<std::vector<Key>> levels;
    void Fields(auto visit) {
      visit("count", count);
      visit("min", least);
      visit("max", most);
      visit("levels", levels);
    }
  };

  size_t capacity = 0;

  static void Include(State& state, Key least, Key most, int64_t count) {
    state.least = state.count == 0 ? least : std::min(state.least, least);
    state.most = state.count == 0 ? most : std::max(state.most, most);
    state.count += count;
  }

  static void Append(State& state, size_t level, const std::vector<Key>& keys) {
    if (state.levels.size() <= level) state.levels.resize(level + 1);
    std::vector<Key>& target = state.levels[level];
    const auto middle = target.insert(target.end(), keys.begin(), keys.end());
    if (level > 0) std::inplace_merge(target.begin(), middle, target.end());
  }

  /// After AddSorted, the keys are two sorted runs.
  static void Sort(std::vector<Key>& keys) {
    const auto middle = std::is_sorted_until(keys.begin(), keys.end());
    if (!std::is_sorted(middle, keys.end())) return std::sort(keys.begin(), keys.end());
    std::inplace_merge(keys.begin(), middle, keys.end());
  }

  void Compact(State& state) const {
    for (size_t level = 0; level < state.levels.size(); ++level) {
      std::vector<Key>& keys = state.levels[level];
      if (keys.size() < capacity) continue;
      if (level == 0) Sort(keys);
      // The coin comes from the data, so that one input in one order always gives one answer.
      uint64_t coin = Mix(state.count) + level;
      for (size_t i = 0; i < keys.size(); i += 16)
        coin = Mix(coin ^ static_cast<uint64_t>(keys[i]));
      const size_t kept = keys.size() % 2;
      std::vector<Key> promoted;
      for (size_t i = kept + (coin & 1); i < keys.size(); i += 2) promoted.push_back(keys[i]);
      keys.resize(kept);
      Append(state, level + 1, promoted);
    }
  }

  static Key KeyOf(T value) {
    if constexpr (std::is_same_v<T, double>) {
      return OrderKey(value);
    } else {
      return value;
    }
  }

  static T ValueOf(Key key) {
    if constexpr (std::is_same_v<T, double>) {
      return FromOrderKey(key);
    } else {
      return key;
    }
  }

  void AddSorted(State& state, const std::vector<Key>& keys) const {
    if (keys.empty()) return;
    Include(state, keys.front(), keys.back(), std::ssize(keys));
    if (!state.levels.empty()) Sort(state.levels[0]);
    Append(state, 0, keys);
    Compact(state);
  }

  void ReduceEach(auto state_of, Rows& rows) const {
    rows.ForEach<T>([&](int64_t row, T value) {
      State& state = state_of(row);
      if (state.levels.empty()) state.levels.emplace_back();
      const Key key = state.levels[0].emplace_back(KeyOf(value));
      Include(state, key, key, 1);
      if (state.levels[0].size() >= capacity) Compact(state);
    });
  }

  void Reduce(State& state, Rows& rows) const {
    std::vector<Key> keys;
    for (const T value : rows.Dense<T>(0, rows.Present())) keys.push_back(KeyOf(value));
    if (keys.empty()) return;
    const auto [least, most] = std::minmax_element(keys.begin(), keys.end());
    Include(state, *least, *most, std::ssize(keys));
    Append(state, 0, keys);
    Compact(state);
  }

  void Merge(State& state, const State& other) const {
    if (other.count == 0) return;
    // A key on a higher level would stand for more rows than can be counted.
    if (other.count < 0 || other.levels.size() > 62) DamagedBuffer();
    Include(state, other.least, other.most, other.count);
    for (size_t level = 0; level < other.levels.size(); ++level) {
      Append(state, level, other.levels[level]);
    }
    Compact(state);
  }

  /// The keys in order, each with the number of rows that it stands for.
  static std::vector<std::pair<Key, int64_t>> Weighted(const State& state) {
    std::vector<std::pair<Key, int64_t>> weighted;
    for (size_t level = 0; level < state.levels.size(); ++level) {
      for (const Key key : state.levels[level]) weighted.emplace_back(key, int64_t{1} << level);
    }
    std::sort(weighted.begin(), weighted.end());
    return weighted;
  }

  /// As in Spark, the least value that at least this share of the rows does not exceed.
  static Key KeyAt(const State& state, double share) {
    auto rank = static_cast<int64_t>(std::ceil(share * static_cast<double>(state.count)));
    if (rank <= 1) return state.least;
    if (rank >= state.count) return state.most;
    for (const auto& [key, weight] : Weighted(state)) {
      rank -= weight;
      if (rank <= 0) return key;
    }
    return state.most;
  }

  static Scalar Finish(const State& state, double share) {
    if (state.count == 0) return {};
    return ValueOf(KeyAt(state, share));
  }
};

}  // namespace parshall
