#pragma once

#include <set>
#include <string>
#include <vector>

#include "parshall/io/file_tree.h"

namespace parshall {

/// What Databricks' _started_ID and _committed_ID files say of the data files beside them. A job
/// writes straight into the folder, so the files of a failed job or attempt stay there.
class CommitMarkers {
 public:
  CommitMarkers() = default;
  /// Takes the entries of one folder.
  CommitMarkers(FileTree& tree, const std::vector<FileTree::Path>& entries);

  /// Whether the file of this name was never committed, or was removed by a later commit.
  bool IsDead(const std::string& name) const;

 private:
  void ReadCommit(FileTree& tree, const FileTree::Path& marker);

  /// The transactions that have a marker of either kind.
  std::set<std::string> transactions_;
  std::set<std::string> added_;
  std::set<std::string> removed_;
};

/// The ID in a name such as part-00000-tid-ID-c000.parquet, or nothing.
std::string TransactionOf(const std::string& name);

}  // namespace parshall
