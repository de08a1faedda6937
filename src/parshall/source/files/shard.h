#pragma once

// What one process tells another so that it can read some partitions without opening every file.

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "parshall/source/files/listing.h"
#include "parshall/source/read_options.h"
#include "parshall/source/text/spelling.h"
#include "parshall/types/type.h"

namespace parshall {

/// What the whole dataset decides about how one of its files is read.
struct FileReading {
  /// For each column of the source, its index in this file or -1.
  std::vector<int> indices;
  /// By the source's column.
  std::map<int, Spelling> spellings;
};

/// Equal if the cells of a file are read alike. Stored results are keyed by it.
std::string Fingerprint(const FileReading& reading, const Schema& schema);

/// Neighbouring partitions of a dataset of files.
struct Shard {
  struct File {
    InputFile input;
    /// Its partitions, by their numbers within it.
    std::vector<int> pieces;
    FileReading reading;
    /// Of standard input, which no other process can read.
    std::string bytes;
  };

  int64_t first_partition = 0;
  int64_t partitions = 0;
  std::vector<File> files;
  ReadOptions options;
};

}  // namespace parshall
