#pragma once

#include <cstdint>
#include <span>
#include <utility>
#include <vector>

namespace parshall {

/// Rows sorted by their group, and within one as they came.
struct GroupOrder {
  GroupOrder(std::span<const uint32_t> group_of_row, int64_t group_count)
      : rows(group_of_row.size()) {
    std::vector<uint32_t> next(group_count);
    for (const uint32_t group : group_of_row) ++next[group];
    uint32_t end = 0;
    for (uint32_t group = 0; group < next.size(); ++group) {
      if (next[group] == 0) continue;
      end += std::exchange(next[group], uint32_t{end});
      groups.push_back(group);
      ends.push_back(end);
    }
    for (uint32_t row = 0; row < rows.size(); ++row) rows[next[group_of_row[row]]++] = row;
  }

  /// Rows that are all of the first group, and so need no `rows`.
  explicit GroupOrder(int64_t count) : groups{0}, ends{static_cast<uint32_t>(count)} {}

  int64_t begin(size_t run) const { return run == 0 ? 0 : ends[run - 1]; }
  int64_t length(size_t run) const { return ends[run] - begin(run); }

  std::vector<uint32_t> rows;
  /// The groups that have any row, and where in `rows` each one ends.
  std::vector<uint32_t> groups;
  std::vector<uint32_t> ends;
};

}  // namespace parshall
