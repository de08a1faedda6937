#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "parshall/aggregate/aggregator.h"
#include "parshall/aggregate/group/exchange.h"
#include "parshall/aggregate/group/key_index.h"

namespace parshall {

/// Packed keys and, for each, a buffer of each measure. Both stages are one of these: PARTIAL
/// reduces rows into it and FINAL merges buffers.
class GroupTable {
 public:
  /// The table keeps the `chosen` ones of `measures`, which must outlive it.
  GroupTable(Type packed_type, const std::vector<Measure>& measures, std::vector<size_t> chosen);

  /// Folds in the evaluator's batch. With null `keys` there is one group, whose key is 0.
  void Reduce(const Vector* keys, Evaluator& evaluator, const RowOrigin& origin);
  /// Folds in what Save gave, here or in a table with fewer measures.
  void Merge(const arrow::RecordBatch& saved);
  /// Makes the one group of an aggregation without keys, whether or not any row comes.
  void AddOnlyGroup();
  void Reserve(int64_t groups) { index_->Reserve(groups); }

  /// The key, then a struct for each measure, named by its number.
  BatchPtr Save(int64_t first, int64_t count);
  /// Sends every group on, and starts again with none.
  void Flush(Exchange& exchange, int64_t writer);

  int64_t groups() const { return index_->size(); }
  Vector Keys(int64_t first, int64_t count) const { return index_->Keys(first, count); }
  Buffers& buffers(size_t measure) { return *buffers_[measure]; }
  int64_t Bytes();

 private:
  void Clear();
  void Assign(const Vector& keys);

  Type packed_type_;
  const std::vector<Measure>& measures_;
  std::vector<size_t> chosen_;
  std::unique_ptr<KeyIndex> index_;
  /// Null for a measure that is not chosen.
  std::vector<std::unique_ptr<Buffers>> buffers_;
  std::vector<uint32_t> ids_;
};

}  // namespace parshall
