#include "parshall/split/source_wrapper.h"

#include <numeric>

#include "parshall/source/file_source.h"

namespace parshall {

std::unique_ptr<PartitionReader> SourceWrapper::OpenWhole(int64_t partition) const {
  const int count = static_cast<int>(schema().size());
  std::vector<int> columns(IsFiles(*inner_) ? WrittenColumn(schema(), count) : count);
  std::iota(columns.begin(), columns.end(), 0);
  return inner_->Open(partition, columns);
}

Batch SourceWrapper::Narrowed(Batch whole, const std::vector<int>& columns) {
  const Arrays all = std::exchange(whole.columns, {});
  for (const int column : columns) whole.columns.push_back(all[column]);
  return whole;
}

}  // namespace parshall
