#pragma once

#include <arrow/type_fwd.h>

#include <atomic>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "parshall/aggregate/aggregator.h"
#include "parshall/run/partial.h"
#include "parshall/source/source.h"

namespace parshall::testing {

/// `json` is an array with an object for each row.
BatchPtr BatchFromJson(const arrow::FieldVector& fields, const std::string& json);
Data DataOf(const BatchPtr& batch);

/// Given partitions of given batches. It counts what is read.
class MemorySource final : public Source {
 public:
  MemorySource(const BatchPtr& like, std::vector<std::vector<BatchPtr>> partitions);

  const Schema& schema() const override { return schema_; }
  std::shared_ptr<arrow::DataType> arrow_type(int column) const override;
  int64_t partitions() const override { return std::ssize(partitions_); }
  std::string Describe() const override { return "memory"; }
  std::unique_ptr<PartitionReader> Open(int64_t partition,
                                        const std::vector<int>& columns) const override;

  mutable std::atomic<int64_t> opens = 0;
  mutable std::atomic<int64_t> cells_read = 0;

 private:
  BatchPtr like_;
  Schema schema_;
  std::vector<std::vector<BatchPtr>> partitions_;
};

/// A plan of aggregate calls.
class Calls {
 public:
  Calls(const Schema& schema, const std::vector<std::string>& texts);

  const ScanPlan& plan() const { return plan_; }
  Partial RunTask(const Source& source, int64_t partition) const;
  std::vector<Value> Finish(const Partial& partial) const;

 private:
  ScanPlan plan_{0};
  std::vector<std::pair<size_t, AggregateCall>> calls_;
};

}  // namespace parshall::testing
