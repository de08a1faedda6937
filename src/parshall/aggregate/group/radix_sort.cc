#include "parshall/aggregate/group/radix_sort.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <vector>

#include "parshall/base/calling_thread.h"

namespace parshall {
namespace {

/// Eight bytes of one field, from which the next digit is taken.
struct DigitPlace {
  size_t field = 0;
  size_t offset = 0;
};

PARSHALL_INLINE uint64_t WordOf(int64_t field, size_t /*offset*/) {
  return static_cast<uint64_t>(field) ^ (uint64_t{1} << 63);
}

PARSHALL_INLINE uint64_t WordOf(Text field, size_t offset) {
  uint64_t word = 0;
  if (field.size() >= offset + 8) {
    std::memcpy(&word, field.data() + offset, 8);
  } else if (field.size() > offset) {
    std::memcpy(&word, field.data() + offset, field.size() - offset);
  }
  return __builtin_bswap64(word);
}

/// The most significant digit first, over the range of the words that is in use.
template <class Row>
class RadixSorter {
 public:
  RadixSorter(const Row* all, const NeededRanks& needed) : all_(all), needed_(needed) {}

  void Sort(std::span<Row> rows, Row* spare, DigitPlace place) const {
    constexpr size_t kFewRows = 24;
    // Bounds the depth of the calls, for texts that part one at a time.
    constexpr size_t kDeepestOffset = 64;
    while (rows.size() > kFewRows && place.offset < kDeepestOffset) {
      if (std::is_sorted(rows.begin(), rows.end())) return;
      uint64_t least = UINT64_MAX;
      uint64_t most = 0;
      for (const Row& row : rows) {
        least = std::min(least, WordAt(row, place));
        most = std::max(most, WordAt(row, place));
      }
      if (least != most) return Distribute(rows, spare, place, least, most);
      place = After(place, rows[0]);
    }
    std::sort(rows.begin(), rows.end());
  }

 private:
  static uint64_t WordAt(const Row& row, const DigitPlace& place) {
    return WordOf(row[place.field], place.offset);
  }

  /// For rows that are equal so far and not in order, so that some later word differs.
  static DigitPlace After(const DigitPlace& place, const Row& any) {
    if constexpr (std::is_same_v<typename Row::value_type, Text>) {
      if (any[place.field].size() > place.offset + 8 || place.field + 1 == any.size())
        return {place.field, place.offset + 8};
    }
    return {place.field + 1, 0};
  }

  void Distribute(std::span<Row> rows, Row* spare, DigitPlace place, uint64_t least,
                  uint64_t most) const {
    constexpr int kMostBits = 11;
    const int bits = std::min<int>(static_cast<int>(std::bit_width(rows.size())) - 1, kMostBits);
    const int shift = std::max(static_cast<int>(std::bit_width(most - least)) - bits, 0);
    const auto digit = [=](const Row& row) { return (WordAt(row, place) - least) >> shift; };
    std::vector<int64_t> starts(((most - least) >> shift) + 2);
    for (const Row& row : rows) ++starts[digit(row) + 1];
    std::vector<uint8_t> is_needed(starts.size() - 1);
    const int64_t rank = rows.data() - all_;
    for (size_t i = 0; i < is_needed.size(); ++i) {
      starts[i + 1] += starts[i];
      is_needed[i] = starts[i + 1] > starts[i] &&
                     (!needed_ || needed_(rank + starts[i], rank + starts[i + 1]));
    }
    std::vector<int64_t> next = starts;
    for (const Row& row : rows) {
      if (const uint64_t of_row = digit(row); is_needed[of_row] != 0) spare[next[of_row]++] = row;
    }
    for (size_t i = 0; i < is_needed.size(); ++i) {
      if (is_needed[i] == 0) continue;
      const std::span<Row> part = rows.subspan(starts[i], starts[i + 1] - starts[i]);
      std::copy_n(spare + starts[i], part.size(), part.begin());
      if (part.size() >> kMostBits > 0) CallingThread::Checkpoint();
      if (part.size() > 1) Sort(part, spare + starts[i], place);
    }
  }

  const Row* all_;
  const NeededRanks& needed_;
};

}  // namespace

template <class Row>
void RadixSort(std::span<Row> rows, Row* spare, const NeededRanks& needed) {
  RadixSorter<Row>(rows.data(), needed).Sort(rows, spare, {});
}

template void RadixSort(std::span<SortRow<int64_t, 1>>, SortRow<int64_t, 1>*, const NeededRanks&);
template void RadixSort(std::span<SortRow<int64_t, 2>>, SortRow<int64_t, 2>*, const NeededRanks&);
template void RadixSort(std::span<SortRow<Text, 1>>, SortRow<Text, 1>*, const NeededRanks&);
template void RadixSort(std::span<SortRow<Text, 2>>, SortRow<Text, 2>*, const NeededRanks&);

}  // namespace parshall
