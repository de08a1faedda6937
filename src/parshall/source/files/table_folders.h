#pragma once

// Folders in which a log or a naming scheme says which files are alive.

#include "parshall/io/file_tree.h"

namespace parshall {

/// The kind of table whose root this is, or null.
const char* TableRootedAt(FileTree& tree, const FileTree::Path& folder);

/// Whether it is a base or a delta of a transactional Hive table.
bool IsHiveTransaction(FileTree& tree, const FileTree::Path& folder);

}  // namespace parshall
