#pragma once

// What one process tells another so that it can read some partitions without opening every file.

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "parshall/expr/type.h"
#include "parshall/source/listing.h"

namespace parshall {

/// Neighbouring partitions of a dataset of files.
struct Shard {
  struct File {
    InputFile input;
    /// Its partitions, by their numbers within it.
    std::vector<int> pieces;
  };

  int64_t first_partition = 0;
  int64_t partitions = 0;
  std::vector<File> files;
};

/// Guesses included. The bytes are for a process of the same release, and are never stored.
std::string SchemaToBytes(const Schema& schema);
Schema SchemaFromBytes(std::string_view bytes);

}  // namespace parshall
