#pragma once

#include <arrow/type_fwd.h>

#include <functional>
#include <vector>

#include "parshall/quarantine/part_columns.h"
#include "parshall/quarantine/row_writer.h"
#include "parshall/split/split.h"

namespace parshall {

/// Keeps the three parts in memory.
class TableWriter final : public RowWriter {
 public:
  explicit TableWriter(const RowShape& shape)
      : plain_(shape, PartColumns::Kind::kPassed), marked_(shape, PartColumns::Kind::kMarked) {}

  std::function<void()> Take(const Batch& batch, const Marks& marks,
                             const RowMarker& marker) override;
  std::vector<int> columns() const override { return marked_.places(); }
  void Fill(Parts* parts) const;

 private:
  PartColumns plain_;
  PartColumns marked_;
  arrow::RecordBatchVector passed_;
  arrow::RecordBatchVector failed_;
  arrow::RecordBatchVector warned_;
};

}  // namespace parshall
