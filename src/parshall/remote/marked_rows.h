#pragma once

#include <deque>
#include <functional>
#include <memory>
#include <vector>

#include "parshall/aggregate/group/spill_file.h"
#include "parshall/quarantine/part_columns.h"
#include "parshall/quarantine/row_writer.h"

namespace parshall::internal {

/// The rows' marks, in the form that Worker describes.
ArrayPtr MarksColumn(const Marks& marks, const RowMarker& marker);

/// Holds a unit's rows and marks for the cluster: on disk, as it may be a text file of any size.
class MarkedRows final : public RowWriter {
 public:
  explicit MarkedRows(const RowShape& shape) : columns_(shape, PartColumns::Kind::kAll) {}

  std::function<void()> Take(const Batch& batch, const Marks& marks,
                             const RowMarker& marker) override;
  std::vector<int> columns() const override { return columns_.places(); }
  const std::shared_ptr<arrow::Schema>& unchanged() const { return columns_.schema(); }
  /// The next batch, or null after the last.
  BatchPtr Next();

 private:
  PartColumns columns_;
  std::unique_ptr<SpillFile> file_;
  std::deque<SpillFile::Extent> held_;
};

}  // namespace parshall::internal
