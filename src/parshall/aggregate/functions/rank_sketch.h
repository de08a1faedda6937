#pragma once

// The rank of every value, within an error that is certain and that the sketch itself tracks.
//
// As in QuantileSketch, a key at level h stands for 2^h rows. But a full level first moves up one
// of each two equal keys, which loses nothing, so the sketch is exact for up to kMostExact distinct
// values in any order. Only if more are left does every other key move up, which shifts any rank by
// at most 2^h. That takes over kMostExact keys, so each level adds under n / kMostExact in all.

#include <algorithm>
#include <cstdint>
#include <vector>

#include "parshall/aggregate/functions/quantile_sketch.h"
#include "parshall/aggregate/sort_keys.h"

namespace parshall {

template <class T>
struct RankSketch {
  using Levels = QuantileSketch<T>;
  using Key = typename Levels::Key;

  static constexpr size_t kMostExact = 10'000;

  struct State {
    /// Only its levels are used.
    typename Levels::State keys;
    /// They are counted apart, so that none is lost.
    int64_t nans = 0;
    /// The most rows by which a rank may be off.
    int64_t error = 0;
    void Fields(auto visit) {
      visit("levels", keys.levels);
      visit("nans", nans);
      visit("error", error);
    }
  };

  static void Compact(State& state) {
    for (size_t level = 0; level < state.keys.levels.size(); ++level) {
      std::vector<Key>& keys = state.keys.levels[level];
      if (keys.size() < 2 * kMostExact) continue;
      if (level == 0) SortKeys(keys);
      std::vector<Key> promoted;
      size_t left = 0;
      for (size_t i = 0; i < keys.size(); ++i) {
        if (i + 1 < keys.size() && keys[i] == keys[i + 1]) {
          promoted.push_back(keys[i++]);
        } else {
          keys[left++] = keys[i];
        }
      }
      if (left > kMostExact) {
        const auto pairs = std::ssize(promoted);
        // The coin lets the shifts cancel, so the true error is far below the bound.
        const uint64_t coin = Mix(Mix(state.error) ^ static_cast<uint64_t>(keys[left / 2])) & 1;
        for (size_t i = left % 2 + coin; i < left; i += 2) promoted.push_back(keys[i]);
        std::ranges::inplace_merge(promoted, promoted.begin() + pairs);
        state.error += int64_t{1} << level;
        left %= 2;
      }
      keys.resize(left);
      Levels::Append(state.keys, level + 1, promoted);
    }
  }

  static void ReduceEach(auto state_of, Rows& rows) {
    rows.ForEach<T>([&](int64_t row, T value) {
      State& state = state_of(row);
      if constexpr (std::is_same_v<T, double>) {
        if (std::isnan(value)) return static_cast<void>(++state.nans);
      }
      std::vector<std::vector<Key>>& levels = state.keys.levels;
      if (levels.empty()) levels.emplace_back();
      levels[0].push_back(Levels::KeyOf(value));
      if (levels[0].size() >= 2 * kMostExact) Compact(state);
    });
  }

  static void Merge(State& state, const State& other) {
    if (other.nans < 0 || other.error < 0 || other.keys.levels.size() > 62) DamagedBuffer();
    state.nans += other.nans;
    state.error += other.error;
    for (size_t level = 0; level < other.keys.levels.size(); ++level)
      Levels::Append(state.keys, level, other.keys.levels[level]);
    Compact(state);
  }
};

}  // namespace parshall
