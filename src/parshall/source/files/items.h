#pragma once

#include <vector>

#include "parshall/source/files/file_set.h"

namespace parshall {

/// An item for each file that has a partition.
std::vector<Item> ItemsOf(const FileSet& set);

}  // namespace parshall
