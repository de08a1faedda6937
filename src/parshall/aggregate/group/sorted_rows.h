#pragma once

// Each key's rows in order, however many they are.

#include <cstdint>
#include <memory>
#include <span>

#include "parshall/aggregate/group/exchange.h"
#include "parshall/aggregate/group/radix_sort.h"

namespace parshall {

/// Is given some keys, and then for each of them its rows in order.
template <class Row>
class SortedReader {
 public:
  virtual ~SortedReader() = default;

  /// The packed keys last until EndKeys.
  virtual void BeginKeys(const Vector& keys) = 0;
  /// The rows with a null field are only counted.
  virtual void Begin(int64_t key, int64_t rows, int64_t null_rows) = 0;
  /// Empty if all of this key's rows are needed.
  virtual NeededRanks needed() const { return {}; }
  /// The next rows, whose texts last only for the call.
  virtual void Take(std::span<const Row> rows) = 0;
  virtual void End() = 0;
  virtual void EndKeys() = 0;
};

/// Reads one partition of an exchange. A batch has the packed key, or a column of the null type if
/// all rows have one key, and then a column for each field. What exceeds the budget is merged from
/// sorted runs on disk.
template <class Row>
void ReadSorted(const std::shared_ptr<const Exchange>& exchange, int64_t partition,
                SortedReader<Row>& reader);

}  // namespace parshall
