#pragma once

#include <arrow/type_fwd.h>

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

namespace parshall {

/// A state's place on disk. All that it holds has a name that starts with _, so that a state
/// inside a dataset is not taken for data.
class StateFolder {
 public:
  enum class Subfolder : uint8_t { kFiles, kPartitions };

  /// A lock among all threads and processes. The system ends it if its holder is killed.
  class Lock {
   public:
    Lock(int descriptor, int operation, const std::string& path, const std::function<void()>& poll);
    ~Lock();
    Lock(const Lock&) = delete;
    Lock& operator=(const Lock&) = delete;

   private:
    int descriptor_;
  };

  /// Throws for a folder that is not local.
  explicit StateFolder(std::string directory);

  bool Exists() const;
  void RequireExisting() const;
  /// What it makes is its owner's alone, unless the state's folder lets its group write.
  /// Fails now, and not after a long scan, if nothing can be kept there.
  void Create(Subfolder subfolder) const;

  /// `poll` is called while waiting, and may throw.
  Lock LockToRead(const std::function<void()>& poll = {}) const;
  Lock LockToWrite(const std::function<void()>& poll = {}) const;

  std::string PathOf(Subfolder subfolder, const std::string& name) const;
  /// The files' names, sorted.
  std::vector<std::string> Names(Subfolder subfolder) const;
  std::shared_ptr<arrow::Buffer> Read(Subfolder subfolder, const std::string& name) const;

  /// Write and Remove need the lock to write. A file appears whole or not at all, and is on the
  /// disk on return. It is open to those who may use its folder, or the file it replaces.
  void Write(Subfolder subfolder, const std::string& name, const arrow::Buffer& bytes) const;
  bool Remove(Subfolder subfolder, const std::string& name) const;

 private:
  std::string directory_;
};

}  // namespace parshall
