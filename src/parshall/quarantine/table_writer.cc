#include "parshall/quarantine/table_writer.h"

#include <arrow/table.h>

#include "parshall/base/arrow_status.h"

namespace parshall {

std::function<void()> TableWriter::Take(const Batch& batch, const Marks& marks,
                                        const RowMarker& marker) {
  const auto marked = [&](const Bits& rows) {
    return rows.Any() ? marked_.Select(batch, rows, marker.IdsOf(marks, rows)) : nullptr;
  };
  return [this, passed = marks.passed.Any() ? plain_.Select(batch, marks.passed) : nullptr,
          failed = marked(marks.failed), warned = marked(marks.warned)] {
    if (passed) passed_.push_back(passed);
    if (failed) failed_.push_back(failed);
    if (warned) warned_.push_back(warned);
  };
}

void TableWriter::Fill(Parts* parts) const {
  const auto table = [](const PartColumns& columns, const arrow::RecordBatchVector& batches) {
    return Unwrap(arrow::Table::FromRecordBatches(columns.schema(), batches));
  };
  if (parts->doubt.empty()) parts->passed = table(plain_, passed_);
  parts->failed = table(marked_, failed_);
  parts->warned = table(marked_, warned_);
}

}  // namespace parshall
