#pragma once

#include <arrow/io/type_fwd.h>

#include <cstdint>
#include <memory>
#include <string>

namespace parshall {

/// Reads as the first `kept` bytes of a file, followed by `end`.
std::shared_ptr<arrow::io::RandomAccessFile> Spliced(
    std::shared_ptr<arrow::io::RandomAccessFile> file, int64_t kept, std::string end);

}  // namespace parshall
