#include "parshall/quarantine/source_wrapper.h"

#include <algorithm>
#include <numeric>
#include <optional>

#include "parshall/source/files/file_source.h"

namespace parshall {
namespace {

class InPlaceReader final : public PartitionReader {
 public:
  InPlaceReader(std::unique_ptr<PartitionReader> reader, std::vector<int> columns)
      : reader_(std::move(reader)), columns_(std::move(columns)) {}

  std::optional<Batch> Next() override {
    std::optional<Batch> batch = reader_->Next();
    if (!batch || columns_.empty()) return batch;
    Arrays read = std::exchange(batch->columns, Arrays(columns_.back() + 1));
    for (size_t i = 0; i < columns_.size(); ++i) batch->columns[columns_[i]] = std::move(read[i]);
    return batch;
  }

 private:
  std::unique_ptr<PartitionReader> reader_;
  std::vector<int> columns_;
};

}  // namespace

std::unique_ptr<PartitionReader> SourceWrapper::OpenWhole(int64_t partition) const {
  const int count = static_cast<int>(schema().size());
  std::vector<int> columns(IsFiles(*inner_) ? WrittenColumn(schema(), count) : count);
  std::iota(columns.begin(), columns.end(), 0);
  return inner_->Open(partition, columns);
}

std::unique_ptr<PartitionReader> SourceWrapper::OpenInPlace(int64_t partition,
                                                            std::vector<int> columns,
                                                            const std::vector<int>& more) const {
  columns.insert(columns.end(), more.begin(), more.end());
  std::ranges::sort(columns);
  columns.erase(std::ranges::unique(columns).begin(), columns.end());
  return std::make_unique<InPlaceReader>(inner_->Open(partition, columns), columns);
}

Batch SourceWrapper::Narrowed(Batch whole, const std::vector<int>& columns) {
  const Arrays all = std::exchange(whole.columns, {});
  for (const int column : columns) whole.columns.push_back(all[column]);
  return whole;
}

}  // namespace parshall
