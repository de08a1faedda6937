#include "parshall/io/replaceable.h"

#include <arrow/filesystem/filesystem.h>
#include <fnmatch.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <system_error>
#include <vector>

#include "parshall/base/error.h"
#include "parshall/base/strings.h"
#include "parshall/io/file_system.h"
#include "parshall/io/staged_folder.h"

namespace parshall {
namespace {

namespace fs = std::filesystem;

bool FitsAny(const std::vector<std::string>& patterns, const std::string& name) {
  return std::ranges::any_of(patterns, [&](const std::string& pattern) {
    return fnmatch(pattern.c_str(), name.c_str(), 0) == 0;
  });
}

std::string TimesOver(const std::string& pattern, size_t times) {
  return Join(std::vector(times, pattern), "");
}

bool IsOutputFile(const std::string& name) {
  static const std::string kNumber = TimesOver("[0-9]", 5);
  static const std::vector<std::string> kPatterns = {
      Concat("part-", kNumber, "*.parquet"), Concat("part-r-", kNumber, "*.parquet"),
      // Spark's files, in any format.
      Concat("part-", kNumber, "-*[-.]c[0-9][0-9][0-9].*"),
      // A frame's files.
      Concat("part-", TimesOver("[0-9a-f]", RandomToken().size()), ".parquet"), "_SUCCESS",
      "_metadata", "_common_metadata", "_started_[0-9]*", "_committed_[0-9]*",
      "_committed_vacuum[0-9]*", "*_$folder$"};
  // Hadoop keeps a checksum beside each file.
  if (name.size() > 5 && name.starts_with('.') && name.ends_with(".crc")) {
    return IsOutputFile(name.substr(1, name.size() - 5));
  }
  return FitsAny(kPatterns, name);
}

/// A partition, or one in which Spark stages its files.
bool IsOutputFolder(const fs::path& path) {
  static const std::vector<std::string> kAnywhere = {"?*=*", "_temporary", ".spark-staging-*"};
  static const std::vector<std::string> kInTemporary = {"[0-9]*", "task_*", "attempt_*"};
  return FitsAny(kAnywhere, path.filename()) ||
         (*path.begin() == "_temporary" && FitsAny(kInTemporary, path.filename()));
}

[[noreturn]] void RefuseForeign(const std::string& target, const std::string& entry) {
  RefuseToWrite(target, Concat("it holds ", Quoted(entry),
                               ", which is no output of Parshall or Spark and is never removed"));
}

void RequireOnlyOutputInStore(const Location& folder, const std::string& target) {
  for (const auto& info : ListFolder(folder, /*recursive=*/true, "cannot write " + target)) {
    const fs::path entry = fs::path(info.path()).lexically_relative(folder.path);
    if (entry == "." || entry.empty()) continue;
    const bool ours = info.IsDirectory() ? IsOutputFolder(entry) : IsOutputFile(entry.filename());
    if (!ours) RefuseForeign(target, entry);
  }
}

/// Arrow's listing would follow links.
void RequireOnlyLocalOutput(const fs::path& folder, const std::string& target) {
  const auto require = [&](const std::error_code& error) {
    if (error) throw Error(ErrorKind::kIo, Concat("cannot write ", target, ": ", error.message()));
  };
  // A folder that is read-only could be renamed, but not emptied.
  const auto require_writable = [&](const fs::path& path) {
    if (access(path.c_str(), W_OK) != 0) require({errno, std::system_category()});
  };
  require_writable(folder);
  std::error_code error;
  for (fs::recursive_directory_iterator found(folder, error), end; !error && found != end;
       found.increment(error)) {
    const fs::path entry = found->path().lexically_relative(folder);
    const fs::file_status status = found->symlink_status(error);
    require(error);
    const bool is_folder = fs::is_directory(status);
    if (is_folder && entry.filename().string().starts_with(".parshall-")) {
      found.disable_recursion_pending();  // A killed run left it.
    } else if (is_folder && IsOutputFolder(entry)) {
      require_writable(found->path());
    } else if (!fs::is_regular_file(status) || !IsOutputFile(entry.filename())) {
      RefuseForeign(target, entry);
    }
  }
  require(error);
}

}  // namespace

void RequireReplaceable(const std::string& target, bool folder) {
  const Location location = Locate(target);
  const arrow::fs::FileInfo found =
      UnwrapIo(location.system->GetFileInfo(location.path), "cannot write " + target);
  if (found.IsDirectory()) {
    return InObjectStore(target) ? RequireOnlyOutputInStore(location, target)
                                 : RequireOnlyLocalOutput(location.path, target);
  }
  if (found.type() == arrow::fs::FileType::NotFound) return;
  if (found.IsFile() && (!folder || Lower(found.extension()) == "parquet")) return;
  RefuseToWrite(target,
                "it is a file that is no output of Parshall or Spark, and is never removed");
}

}  // namespace parshall
