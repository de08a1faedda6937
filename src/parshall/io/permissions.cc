#include "parshall/io/permissions.h"

#include <sys/stat.h>
#include <unistd.h>

#if defined(__linux__)
#include <sys/xattr.h>
#endif

#include <array>
#include <cerrno>
#include <system_error>

namespace parshall {
namespace {

namespace fs = std::filesystem;

constexpr mode_t kEveryone = S_IRWXU | S_IRWXG | S_IRWXO;

#if defined(__linux__)
constexpr std::array kListNames = {"system.posix_acl_access", "system.posix_acl_default"};
#endif

Permissions PermissionsOf(const fs::path& path, const struct stat& status) {
  const mode_t kept = S_ISDIR(status.st_mode) ? kEveryone | S_ISGID | S_ISVTX : kEveryone;
  Permissions found{.mode = static_cast<mode_t>(status.st_mode & kept),
                    .owner = status.st_uid,
                    .group = status.st_gid};
#if defined(__linux__)
  for (const char* name : kListNames) {
    const ssize_t size = getxattr(path.c_str(), name, nullptr, 0);
    if (size <= 0) continue;
    std::string list(size, '\0');
    if (getxattr(path.c_str(), name, list.data(), list.size()) == size) found.lists[name] = list;
  }
#else
  static_cast<void>(path);
#endif
  return found;
}

/// All the bits of the owner, and of the group and of others if they have the bit `needed`.
mode_t ClassesThatHave(mode_t mode, mode_t needed) {
  return S_IRWXU | ((mode & needed << 3) != 0 ? S_IRWXG : 0) | ((mode & needed) != 0 ? S_IRWXO : 0);
}

std::optional<Permissions> OfDataFilesIn(const fs::path& folder) {
  std::optional<Permissions> first;
  mode_t allowed = kEveryone;
  std::error_code error;
  for (fs::recursive_directory_iterator entry(folder, error), end; !error && entry != end;
       entry.increment(error)) {
    const std::string name = entry->path().filename();
    struct stat status = {};
    if (name.starts_with('.') || (name.starts_with('_') && name.find('=') == std::string::npos)) {
      entry.disable_recursion_pending();
    } else if (stat(entry->path().c_str(), &status) == 0) {
      const bool is_folder = S_ISDIR(status.st_mode);
      allowed &= is_folder ? ClassesThatHave(status.st_mode, S_IXOTH) : status.st_mode;
      if (!first && !is_folder) first = PermissionsOf(entry->path(), status);
    }
  }
  if (first) first->mode &= allowed;
  return first;
}

}  // namespace

int Permissions::ApplyTo(const fs::path& path) const {
  const bool grouped = chown(path.c_str(), owner, group) == 0 ||
                       chown(path.c_str(), static_cast<uid_t>(-1), group) == 0;
#if defined(__linux__)
  for (const char* name : kListNames) {
    const auto list = lists.find(name);
    if (list == lists.end()) {
      removexattr(path.c_str(), name);  // It may have inherited one.
    } else if (setxattr(path.c_str(), name, list->second.data(), list->second.size(), 0) != 0) {
      return errno;
    }
  }
#endif
  const mode_t wanted = grouped ? mode : mode & (~S_IRWXG | (mode & S_IRWXO) << 3);
  // A file system that gives all its files one mode may refuse to set it.
  struct stat status = {};
  if (chmod(path.c_str(), wanted) == 0) return 0;
  const int code = errno;
  return stat(path.c_str(), &status) == 0 && (status.st_mode & kEveryone & ~wanted) == 0 ? 0 : code;
}

OldPermissions OldPermissions::Of(const fs::path& path) {
  struct stat status = {};
  if (stat(path.c_str(), &status) != 0) return {};
  if (!S_ISDIR(status.st_mode)) return {.file = PermissionsOf(path, status)};
  return {.folder = PermissionsOf(path, status), .file = OfDataFilesIn(path)};
}

std::optional<Permissions> OldPermissions::ForLoneFile() const {
  std::optional<Permissions> lone = file;
  if (lone && folder) lone->mode &= ClassesThatHave(folder->mode, S_IXOTH);
  return lone;
}

int OldPermissions::MakeStagingFolder(const fs::path& path) const {
  // Not simply the owner's alone, as Spark's workers may write in it as another user.
  const mode_t mode = (folder ? ClassesThatHave(folder->mode, S_IXOTH) : kEveryone) &
                      (file ? ClassesThatHave(file->mode, S_IROTH) : kEveryone);
  struct stat made = {};
  if (mkdir(path.c_str(), mode) != 0 || stat(path.c_str(), &made) != 0) return errno;
  const auto means_others = [&](const std::optional<Permissions>& old) {
    return old && (old->mode & S_IROTH) == 0 && (old->group != made.st_gid || !old->lists.empty());
  };
  if (!means_others(folder) && !means_others(file)) return 0;
  return chmod(path.c_str(), made.st_mode & (S_IRWXU | S_ISGID)) == 0 ? 0 : errno;
}

}  // namespace parshall
