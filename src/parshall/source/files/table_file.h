#pragma once

// A file as the table that it belongs to sees it.

#include <arrow/type_fwd.h>

#include <memory>

#include "parshall/source/files/format.h"

namespace parshall {

/// The file without the input's deleted rows, and with exactly the columns of `table` unless that
/// is null. A column that it lacks is null, and one whose type has not just widened is unreadable.
std::unique_ptr<DataFile> TableFile(std::unique_ptr<DataFile> file, const InputFile& input,
                                    std::shared_ptr<arrow::Schema> table);

}  // namespace parshall
