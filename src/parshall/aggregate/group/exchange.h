#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "parshall/aggregate/group/spill_file.h"
#include "parshall/types/type.h"

namespace parshall {

/// How one grouping shares out the memory limit.
struct MemoryBudget {
  MemoryBudget(int64_t limit, int threads, std::string directory)
      : waiting(limit / 4),
        each_table(limit / 4 / threads),
        spill_directory(std::move(directory)) {}

  /// The bytes of the batches that may wait between the stages.
  int64_t waiting;
  /// A table doubles as it grows and is copied as it is flushed, so half the limit is kept free.
  int64_t each_table;
  std::string spill_directory;
};

/// What lies between PARTIAL and FINAL: batches split by the hash of their first column, a packed
/// key. They go to disk when they outgrow the budget.
class Exchange {
 public:
  /// Batches that hold every row of their keys, and fit in memory unless one key does not.
  class KeyRange;
  /// Goes through the key ranges of one partition.
  class Cursor;

  Exchange(Type packed_type, MemoryBudget budget, int level = 0)
      : packed_type_(std::move(packed_type)), budget_(std::move(budget)), level_(level) {}

  const Type& packed_type() const { return packed_type_; }
  const MemoryBudget& budget() const { return budget_; }

  /// Several threads may call Add and Discard. `writer` names the attempt. Where all rows have one
  /// key, its column may be of the null type.
  void Add(const BatchPtr& batch, int64_t writer);
  void Discard(int64_t writer);

  /// Into how many partitions it is worth dividing the keys, once all are added.
  int64_t partitions() const;
  /// A copy that has what these writers have added so far.
  std::shared_ptr<const Exchange> Only(const std::set<int64_t>& writers);

  /// A key has the same bucket in every process.
  static constexpr int kBucketBits = 6;
  static constexpr int kBuckets = 1 << kBucketBits;

 private:
  struct Slice {
    int64_t writer;
    int64_t rows;
    int64_t bytes;
    /// Null once the slice is on disk.
    BatchPtr batch;
    SpillFile::Extent extent;
  };

  std::vector<uint32_t> BucketsOf(const ArrayPtr& keys) const;
  void Spill();

  Type packed_type_;
  MemoryBudget budget_;
  /// How many times these keys have been split before, which says what bits of the hash are left.
  int level_;
  bool has_one_key_ = false;

  std::mutex mutex_;
  std::array<std::vector<Slice>, kBuckets> buckets_;
  int64_t bytes_in_memory_ = 0;
  std::shared_ptr<SpillFile> file_;
};

class Exchange::KeyRange {
 public:
  size_t batches() const { return slices_.size(); }
  BatchPtr Read(size_t batch) const;
  int64_t rows() const { return rows_; }
  /// False if its keys cannot be divided further, and have too many rows for the budget.
  bool fits() const { return fits_; }

 private:
  friend class Cursor;

  std::shared_ptr<const Exchange> exchange_;
  std::vector<const Slice*> slices_;
  int64_t rows_ = 0;
  int64_t bytes_ = 0;
  bool fits_ = true;
};

class Exchange::Cursor {
 public:
  /// `growth` is how many times its size a range takes while it is worked on. A cursor changes
  /// nothing in the exchange, so a partition can be tried again.
  Cursor(const std::shared_ptr<const Exchange>& exchange, int64_t partition, int64_t growth);

  std::optional<KeyRange> Next();

  /// The buckets from `first` to `end`, whatever their size.
  static KeyRange RangeOf(const std::shared_ptr<const Exchange>& exchange, int64_t first,
                          int64_t end);

 private:
  void Split(const KeyRange& range);

  int64_t growth_;
  std::vector<KeyRange> pending_;
};

}  // namespace parshall
