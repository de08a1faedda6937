#pragma once

#include <sys/types.h>

#include <filesystem>
#include <map>
#include <optional>
#include <string>

namespace parshall {

/// Who may use a file or a folder.
struct Permissions {
  mode_t mode = 0;
  uid_t owner = 0;
  gid_t group = 0;
  /// Linux's access control lists, by the names of their extended attributes.
  std::map<std::string, std::string> lists;

  /// Gives errno, or 0. Where the group cannot be set, the path's own group gets no more than
  /// anyone.
  int ApplyTo(const std::filesystem::path& path) const;
};

/// What an output takes over from the file or the folder in its place, if there is one.
struct OldPermissions {
  static OldPermissions Of(const std::filesystem::path& path);

  /// The permissions for an output that is a single file.
  std::optional<Permissions> ForLoneFile() const;
  /// Makes a folder that only those can enter who could read the old output. Gives errno, or 0.
  int MakeStagingFolder(const std::filesystem::path& path) const;

  std::optional<Permissions> folder;
  /// In a folder, what all of its data files allow.
  std::optional<Permissions> file;
};

}  // namespace parshall
