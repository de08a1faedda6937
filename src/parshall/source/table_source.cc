#include "parshall/source/table_source.h"

#include <arrow/array/data.h>

#include <algorithm>
#include <atomic>
#include <numeric>

#include "parshall/base/strings.h"
#include "parshall/source/unreadable.h"
#include "parshall/types/arrow_types.h"

namespace parshall {
namespace {

class TableSource final : public Source {
 public:
  TableSource(const Source& source, int64_t partitions, const Poll& poll)
      : schema_(source.schema()), partitions_(partitions) {
    constexpr int64_t kDefaultRows = 1 << 18;
    std::vector<int> columns(schema_.size());
    std::iota(columns.begin(), columns.end(), 0);
    for (const int column : columns) types_.push_back(source.arrow_type(column));
    std::erase_if(columns,
                  [&](int column) { return WhyUnreadable(schema_[column].type).has_value(); });
    for (int64_t partition = 0; partition < source.partitions(); ++partition) {
      const std::unique_ptr<PartitionReader> reader = source.Open(partition, columns);
      while (std::optional<Batch> batch = reader->Next()) {
        poll();
        Arrays arrays(schema_.size());
        for (size_t i = 0; i < columns.size(); ++i) arrays[columns[i]] = batch->columns[i];
        batches_.push_back({batch->rows, std::move(arrays), rows_});
        rows_ += batch->rows;
      }
    }
    if (partitions == 0)
      partitions_ = std::max<int64_t>(1, (rows_ + kDefaultRows - 1) / kDefaultRows);
  }

  const Schema& schema() const override { return schema_; }
  ArrowTypePtr arrow_type(int column) const override { return types_[column]; }
  int64_t partitions() const override { return partitions_; }
  std::string Describe() const override { return Counted(rows_, "row") + " in memory"; }

  std::unique_ptr<PartitionReader> Open(int64_t partition,
                                        const std::vector<int>& columns) const override {
    RequireReadable(schema_, columns);
    return std::make_unique<Reader>(*this, Start(partition), Start(partition + 1), columns);
  }

 private:
  class Reader final : public PartitionReader {
   public:
    Reader(const TableSource& table, int64_t first, int64_t end, std::vector<int> columns)
        : batches_(table.batches_), first_(first), end_(end), columns_(std::move(columns)) {
      next_ =
          std::ranges::partition_point(
              batches_, [&](const Batch& batch) { return batch.first_row + batch.rows <= first; }) -
          batches_.begin();
    }

    std::optional<Batch> Next() override {
      const size_t index = next_++;
      if (first_ == end_ || index >= batches_.size() || batches_[index].first_row >= end_) {
        return std::nullopt;
      }
      const Batch& whole = batches_[index];
      Batch part{.first_row = std::max(first_, whole.first_row)};
      part.rows = std::min(end_, whole.first_row + whole.rows) - part.first_row;
      for (const int column : columns_) {
        part.columns.push_back(
            whole.columns[column]->Slice(part.first_row - whole.first_row, part.rows));
      }
      return part;
    }

   private:
    const std::vector<Batch>& batches_;
    int64_t first_;
    int64_t end_;
    std::vector<int> columns_;
    std::atomic<size_t> next_;
  };

  int64_t Start(int64_t partition) const {
    return static_cast<int64_t>(Int128{rows_} * partition / partitions_);
  }

  Schema schema_;
  std::vector<ArrowTypePtr> types_;
  int64_t partitions_;
  std::vector<Batch> batches_;
  int64_t rows_ = 0;
};

}  // namespace

std::shared_ptr<Source> LoadTable(const Source& source, int64_t partitions, const Poll& poll) {
  return std::make_shared<TableSource>(source, partitions, poll);
}

}  // namespace parshall
