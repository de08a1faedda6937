#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <unordered_map>
#include <vector>

#include "parshall/aggregate/group/exchange.h"
#include "parshall/base/bits.h"

namespace parshall {

/// A row, counted from 0 in its partition.
struct RowPosition {
  int64_t partition = 0;
  int64_t row = 0;

  /// One number for both, which leaves 36 bits for the row.
  int64_t Packed() const;
};

/// Some of a source's rows, as bitmaps on disk.
class RowSet {
 public:
  /// Gathers the rows in any order, within the budget.
  class Builder {
   public:
    explicit Builder(const MemoryBudget& budget);
    /// Takes rows as RowPosition::Packed gives them. Any number of threads may call it.
    void Add(const std::vector<int64_t>& rows);
    std::shared_ptr<const RowSet> Finish(const std::function<void()>& poll);

   private:
    std::shared_ptr<Exchange> exchange_;
    std::shared_ptr<RowSet> set_;
  };

  explicit RowSet(const std::string& spill_directory) : file_(spill_directory) {}

  /// Which of `rows` rows from `first` on it holds. Any number of threads may call it.
  Bits Among(const RowPosition& first, int64_t rows) const;

 private:
  SpillFile file_;
  std::unordered_map<int64_t, SpillFile::Extent> bitmaps_;
};

}  // namespace parshall
