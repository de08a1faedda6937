#pragma once

#include <arrow/type_fwd.h>

#include <memory>
#include <vector>

namespace parshall {

/// What a source holds beyond its columns' values, which rows must keep when they are written back.
struct StoredForm {
  /// Whether Source::Open takes the columns of extra_columns.h.
  bool has_extra_columns = false;
  /// Otherwise its RecordColumn is null.
  bool has_records = false;
};

}  // namespace parshall
