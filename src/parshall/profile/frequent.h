#pragma once

// Values with their counts: all of them while there are few, then the frequent ones, by Misra and
// Gries's summary as Agarwal et al. merge it ("Mergeable summaries").

#include <algorithm>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

namespace parshall {

template <class T>
struct Repeated {
  T value;
  int64_t count;
};

template <class Key>
struct FrequentValues {
  static constexpr int64_t kMostExact = 1000;

  struct Entry {
    Key value{};
    /// The rows that are known to hold it.
    int64_t count = 0;
    /// The count, less what was taken from all entries to make room.
    int64_t weight = 0;
  };

  /// The entries are in the order of their values.
  std::vector<Entry> entries;
  /// No count is lower than the truth by more than this, which is at most 0.2% of the rows.
  int64_t error = 0;

  /// Exactness depends on the data alone, not on its order or its partitions.
  bool exact() const { return error == 0; }

  /// Adds the distinct values of a batch of `rows`.
  template <class T, class ToKey = std::identity>
  void Add(std::span<const Repeated<T>> values, int64_t rows, ToKey to_key = {}) {
    // Leaving the rare ones out here saves copying them all, only to drop them in Merge.
    const int64_t rare = exact() && std::ssize(values) <= kMostExact ? 0 : rows / kMostExact;
    FrequentValues batch;
    for (const auto& [value, count] : values) {
      if (count > rare) {
        batch.entries.push_back({to_key(value), count, count});
      } else {
        batch.error = std::max(batch.error, count);
      }
    }
    if (!std::ranges::is_sorted(batch.entries, {}, &Entry::value)) {
      std::ranges::sort(batch.entries, {}, &Entry::value);
    }
    Merge(batch);
  }

  void Merge(const FrequentValues& other) {
    error += other.error;
    const auto known = std::ssize(entries);
    int64_t at = 0;
    for (const Entry& entry : other.entries) {
      while (at < known && entries[at].value < entry.value) ++at;
      if (at < known && entries[at].value == entry.value) {
        entries[at].count += entry.count;
        entries[at].weight += entry.weight;
      } else {
        entries.push_back(entry);
      }
    }
    std::ranges::inplace_merge(entries, entries.begin() + known, {}, &Entry::value);
    if (std::ssize(entries) > kMostExact) MakeRoom();
  }

 private:
  void MakeRoom() {
    std::vector<int64_t> weights;
    weights.reserve(entries.size());
    for (const Entry& entry : entries) weights.push_back(entry.weight);
    std::ranges::nth_element(weights, weights.begin() + kMostExact, std::greater());
    const int64_t cut = weights[kMostExact];
    for (Entry& entry : entries) entry.weight -= cut;
    std::erase_if(entries, [](const Entry& entry) { return entry.weight <= 0; });
    error += cut;
  }
};

}  // namespace parshall
