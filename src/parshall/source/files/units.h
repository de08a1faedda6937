#pragma once

// What one process tells another so that it can read some partitions without opening every file.

#include <string>
#include <string_view>
#include <vector>

#include "parshall/source/files/file_set.h"

namespace parshall {

std::vector<Unit> UnitsOf(const FileSet& set);

std::string SaveFiles(const FileSet& set, const Unit& unit);
/// The set has the dataset's schema and numbering, but only the unit's partitions can be opened.
FileSet LoadFiles(std::string_view bytes, const Schema& schema);

}  // namespace parshall
