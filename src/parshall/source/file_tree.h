#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <vector>

namespace parshall {

/// Folders and files, on this machine or in one bucket, as listing needs them.
class FileTree {
 public:
  using Path = std::filesystem::path;
  enum Kind : uint8_t { kMissing, kFile, kFolder, kOther };
  struct Entry {
    Kind kind = kMissing;
    int64_t size = 0;
    int64_t modified = 0;
  };

  virtual ~FileTree() = default;

  virtual Entry Find(const Path& path) = 0;
  /// False also where it cannot be told, as for lack of permission.
  bool Has(const Path& path);
  /// In order.
  virtual std::vector<Path> Entries(const Path& folder) = 0;
  /// Says that everything below a folder is about to be asked for.
  virtual void WillWalk(const Path& /*folder*/) {}
  /// Absolute, and without links.
  virtual Path Real(const Path& path) = 0;
  /// What users and OpenBytes call it.
  virtual std::string Name(const Path& path) const = 0;
};

/// The tree that a path or URI lies in, and its path there.
std::unique_ptr<FileTree> TreeOf(const std::string& text, FileTree::Path* path);

}  // namespace parshall
