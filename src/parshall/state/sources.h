#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "parshall/source/files/listing.h"
#include "parshall/source/source.h"

namespace parshall {

struct SourceFile {
  InputFile input;
  int64_t first_partition = 0;
  int64_t partitions = 0;
  /// All that its folders and the other files decide about its columns' values.
  std::string reading;
};

/// Those that have a partition, in order.
std::vector<SourceFile> FilesOf(const Source& files);

}  // namespace parshall
