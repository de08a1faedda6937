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

  /// Throws if it cannot be told whether the path exists.
  virtual Entry Find(const Path& path) = 0;
  /// For a path that no one asked for, which may lie outside what the user is allowed to see. It is
  /// false where permission is denied, and any other failure throws.
  bool Shows(const Path& path);
  /// The same for Entries.
  std::vector<Path> ShownEntries(const Path& folder);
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
