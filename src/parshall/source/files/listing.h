#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "parshall/source/source.h"

namespace parshall {

struct InputFile {
  std::string path;
  int64_t size = 0;
  /// In the file system's own ticks, which on an object store are seconds.
  int64_t modified = 0;
  /// Named outright, not found in a folder.
  bool named = false;
  /// From the key=value folders above it.
  std::vector<std::pair<std::string, std::optional<std::string>>> partition_values;
};

/// The files that paths, URIs, folders, globs and - stand for, each once and in a fixed order. As
/// in Spark, entries whose names start with _ or . are skipped. Throws for a path that has no file,
/// and for one inside a table whose log says which files are alive.
std::vector<InputFile> ListFiles(const std::vector<std::string>& paths, const Poll& poll,
                                 std::vector<std::string>* notes);

/// Throws if the file is no longer as it was listed, as its plan and its footer are then stale.
void RequireUnchanged(const InputFile& file);

}  // namespace parshall
