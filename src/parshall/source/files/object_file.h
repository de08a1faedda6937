#pragma once

#include <arrow/io/type_fwd.h>

#include <memory>

#include "parshall/source/files/listing.h"

namespace parshall {

/// A file on an object store. Reads in sequence fetch ever more ahead, as each is a request, and
/// one that fails is an error of kind kIo, which Arrow's status alone would not show.
std::shared_ptr<arrow::io::RandomAccessFile> OpenObject(const InputFile& file);

}  // namespace parshall
