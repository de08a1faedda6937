#include "parshall/source/listing.h"

#include <fnmatch.h>

#include <algorithm>
#include <filesystem>
#include <set>

#include "parshall/base/error.h"
#include "parshall/base/strings.h"
#include "parshall/base/utf8.h"

namespace parshall {
namespace {

namespace fs = std::filesystem;

bool IsHidden(const std::string& name) {
  const bool partition = name.find('=') != std::string::npos;
  return name.starts_with('.') || (name.starts_with('_') && !partition) ||
         name.ends_with("._COPYING_");
}

bool IsGlob(const std::string& text) { return text.find_first_of("*?[") != std::string::npos; }

bool Exists(const fs::path& path) {
  std::error_code ignored;
  return fs::exists(path, ignored);
}

int64_t Ticks(fs::file_time_type time) {
  return static_cast<int64_t>(time.time_since_epoch().count());
}

std::vector<fs::path> Entries(const fs::path& folder) {
  std::vector<fs::path> entries;
  for (const auto& entry : fs::directory_iterator(folder.empty() ? "." : folder)) {
    entries.push_back(folder / entry.path().filename());
  }
  std::ranges::sort(entries);
  return entries;
}

/// The kind of table whose root this is, or null.
const char* TableRootedAt(const fs::path& folder) {
  if (Exists(folder / "_delta_log")) return "a Delta table";
  if (Exists(folder / ".hoodie")) return "a Hudi table";
  if (Exists(folder / "_spark_metadata")) return "the output of a Spark stream";
  std::error_code ignored;
  for (const auto& entry : fs::directory_iterator(folder / "metadata", ignored)) {
    if (entry.path().filename().string().find(".metadata.json") != std::string::npos) {
      return "an Iceberg table";
    }
  }
  return nullptr;
}

std::optional<std::string> PartitionValue(std::string_view escaped) {
  if (escaped.empty() || escaped == "__HIVE_DEFAULT_PARTITION__") return std::nullopt;
  std::string value;
  for (size_t at = 0; at < escaped.size(); ++at) {
    const int64_t byte = escaped[at] == '%' ? ParseHex(escaped.substr(at + 1), 2) : -1;
    value += byte < 0 ? escaped[at] : static_cast<char>(byte);
    if (byte >= 0) at += 2;
  }
  return value;
}

class Lister {
 public:
  explicit Lister(const Poll& poll) : poll_(poll) {}

  void Add(const std::string& text) {
    if (text.find("://") != std::string::npos) {
      throw Error(ErrorKind::kData,
                  text + ": only local paths are read; for a remote one, pass an Arrow stream");
    }
    const fs::path path(text);
    matched_ = 0;
    if (Exists(path)) {
      Visit(path, fs::is_directory(path) ? path : fs::path(), !fs::is_directory(path));
    } else if (IsGlob(text)) {
      fs::path base;
      auto part = path.begin();
      for (; !IsGlob(*part) || Exists(base / *part); ++part) base /= *part;
      Expand(base, {part, path.end()}, base.empty() ? "." : base);
    } else {
      static_cast<void>(fs::status(path));  // Throws if the reason is another, such as permission.
      throw Error(ErrorKind::kIo, text + ": there is no such file or folder");
    }
    if (matched_ == 0) throw Error(ErrorKind::kIo, text + ": there is no data file there");
  }

  std::vector<InputFile> Finish() { return std::move(files_); }

 private:
  void Expand(const fs::path& at, const std::vector<fs::path>& parts, const fs::path& base) {
    if (parts.empty() || parts[0].empty()) return Visit(at, base, false);
    if (!fs::is_directory(at.empty() ? "." : at)) return;
    const std::string pattern = parts[0].string();
    const std::vector<fs::path> rest(parts.begin() + 1, parts.end());
    if (!IsGlob(pattern)) {
      if (Exists(at / pattern)) Expand(at / pattern, rest, base);
      return;
    }
    if (pattern == "**") Expand(at.empty() && rest.empty() ? "." : at, rest, base);
    for (const fs::path& entry : Entries(at)) {
      poll_();
      const std::string name = entry.filename().string();
      if (IsHidden(name) || fnmatch(pattern.c_str(), name.c_str(), 0) != 0) continue;
      Expand(entry, pattern == "**" ? parts : rest, base);
    }
  }

  /// Folders below `base` may be partitions.
  void Visit(const fs::path& path, const fs::path& base, bool named) {
    poll_();
    if (!fs::is_directory(path) && !fs::is_regular_file(path)) {
      throw Error(ErrorKind::kIo,
                  path.string() + ": this is a pipe, a device or a broken link, not a file");
    }
    const fs::path real = fs::canonical(path);
    const bool folder = fs::is_directory(real);
    RefuseTables(folder ? real : real.parent_path(), path);
    if (folder) {
      // A link may lead back to a folder that is being listed.
      if (!open_folders_.insert(real).second) return;
      for (const fs::path& entry : Entries(path)) {
        if (!IsHidden(entry.filename().string())) Visit(entry, base, false);
      }
      open_folders_.erase(real);
      return;
    }
    ++matched_;
    if (!seen_.insert(real).second) return;
    InputFile& file = files_.emplace_back();
    file = {.path = path.string(),
            .size = static_cast<int64_t>(fs::file_size(real)),
            .modified = Ticks(fs::last_write_time(real)),
            .named = named};
    if (named) return;
    for (const fs::path& part :
         fs::absolute(path).parent_path().lexically_normal().lexically_relative(
             fs::absolute(base).lexically_normal())) {
      const std::string name = part.string();
      const size_t equals = name.find('=');
      if (equals == std::string::npos || equals == 0) continue;
      file.partition_values.emplace_back(PartitionValue(name.substr(0, equals)).value_or(""),
                                         PartitionValue(name.substr(equals + 1)));
    }
  }

  void RefuseTables(fs::path folder, const fs::path& path) {
    for (; cleared_.insert(folder).second; folder = folder.parent_path()) {
      if (const char* table = TableRootedAt(folder)) {
        throw Error(
            ErrorKind::kData,
            Concat(path.string(), ": ", folder.string(), " is ", table,
                   ", which may hold dead files that would be counted. Read it with its own "
                   "reader, and pass that DataFrame or Arrow stream to parshall.check"));
      }
    }
  }

  const Poll& poll_;
  std::vector<InputFile> files_;
  int64_t matched_ = 0;
  std::set<fs::path> seen_;
  std::set<fs::path> open_folders_;
  std::set<fs::path> cleared_;
};

}  // namespace

std::vector<InputFile> ListFiles(const std::vector<std::string>& paths, const Poll& poll,
                                 std::vector<std::string>* notes) {
  if (paths.empty()) throw Error(ErrorKind::kData, "no path was given");
  Lister lister(poll);
  // A shell turns out/* into a list that holds out/_temporary.
  const auto hidden = [](const std::string& path) {
    const fs::path normal = fs::path(path).lexically_normal();
    const std::string name =
        (normal.has_filename() ? normal : normal.parent_path()).filename().string();
    return name != "." && name != ".." && IsHidden(name) && Exists(path);
  };
  const bool all_hidden = std::ranges::all_of(paths, hidden);
  try {
    for (const std::string& path : paths) {
      if (all_hidden || !hidden(path)) {
        lister.Add(path);
      } else {
        notes->push_back(path + " is skipped, as its name starts with _ or .");
      }
    }
  } catch (const fs::filesystem_error& error) {
    throw Error(ErrorKind::kIo, Concat(error.path1().string(), ": ", error.code().message()));
  }
  return lister.Finish();
}

void RequireUnchanged(const InputFile& file) {
  std::error_code gone;
  if (!std::cmp_equal(fs::file_size(file.path, gone), file.size) ||
      Ticks(fs::last_write_time(file.path, gone)) != file.modified) {
    throw Error(ErrorKind::kIo, file.path + ": it was changed or removed during the run");
  }
}

}  // namespace parshall
