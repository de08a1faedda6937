#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "parshall/base/export.h"
#include "parshall/io/permissions.h"
#include "parshall/io/termination.h"

namespace parshall {

/// Text for a name that no other write has.
std::string RandomToken();

bool PathExists(const std::string& path);

/// The absolute path without links, even those that lead nowhere yet, or a closing slash.
std::filesystem::path RealPath(const std::filesystem::path& path);

[[noreturn]] void RefuseToWrite(const std::string& target, const std::string& reason);
/// Throws for a path that is empty, or that would put a password or a key into a file's name.
void RequireFitToWrite(const std::string& target);
/// As RequireFitToWrite, and throws for a URL too.
void RequireLocalTarget(const std::string& target);

/// A folder that is filled under a hidden name beside its place and then renamed, so that it
/// appears whole or not at all, with the permissions of what it replaces. If it is not published,
/// it is removed, even when a signal ends the process.
class StagedFolder {
 public:
  explicit StagedFolder(const std::string& target);
  ~StagedFolder();
  StagedFolder(const StagedFolder&) = delete;
  StagedFolder& operator=(const StagedFolder&) = delete;

  const std::string& token() const { return token_; }
  std::string PathOf(const std::string& name) const { return staged_ / name; }
  void Put(const std::string& name, std::string_view bytes) const;

  /// Adds a `_SUCCESS` file, as Spark does. Throws if the target exists, unless it may be replaced.
  void Publish(bool replace);
  /// Makes one of its files the target, on the same terms.
  void PublishFile(const std::string& name, bool replace);
  /// Takes over a file of the same file system.
  void Adopt(const std::string& path, const std::string& name) const;
  /// Moves one file into the target, or publishes if there is none.
  void Append(const std::string& name);

 private:
  [[noreturn]] void Fail(int code) const;
  void Sync(const std::filesystem::path& path) const;
  void SyncParent(const std::filesystem::path& path) const;
  void MakeParents(const std::filesystem::path& path) const;
  void Permit(const std::filesystem::path& path, const std::optional<Permissions>& old) const;
  /// Readies the folder and its files to take the target's place.
  void Seal();
  void Remove() const;
  /// False if the target is in the way.
  bool PublishNew();
  void ReplaceWith(const std::filesystem::path& path);

  std::filesystem::path target_;
  std::string token_;
  std::filesystem::path staged_;
  std::optional<TerminationCleanup> cleanup_;
};

namespace internal {

/// Writes one local file on the terms of StagedFolder::PublishFile.
PARSHALL_EXPORT void WriteWholeFile(const std::string& target, std::string_view bytes,
                                    bool replace);

}  // namespace internal

}  // namespace parshall
