#include "parshall/source/listing.h"

#include <arrow/buffer.h>
#include <fnmatch.h>

#include <algorithm>
#include <filesystem>
#include <set>

#include "parshall/base/calendar.h"
#include "parshall/base/error.h"
#include "parshall/base/strings.h"
#include "parshall/base/utf8.h"
#include "parshall/source/file_system.h"
#include "parshall/source/file_tree.h"
#include "parshall/source/standard_input.h"

namespace parshall {
namespace {

namespace fs = std::filesystem;

bool IsHidden(const std::string& name) {
  const bool partition = name.find('=') != std::string::npos;
  // ~$ starts the lock file of a workbook that is open.
  return name.starts_with('.') || name.starts_with("~$") || (name.starts_with('_') && !partition) ||
         name.ends_with("._COPYING_") || name.ends_with("_$folder$");
}

bool IsGlob(const std::string& text) { return text.find_first_of("*?[") != std::string::npos; }

/// The kind of table whose root this is, or null.
const char* TableRootedAt(FileTree& tree, const fs::path& folder) {
  if (tree.Has(folder / "_delta_log")) return "a Delta table";
  if (tree.Has(folder / ".hoodie")) return "a Hudi table";
  if (tree.Has(folder / "_spark_metadata")) return "the output of a Spark stream";
  const fs::path metadata = folder / "metadata";
  if (!tree.Has(metadata) || tree.Find(metadata).kind != FileTree::kFolder) return nullptr;
  for (const fs::path& entry : tree.Entries(metadata)) {
    if (entry.filename().string().find(".metadata.json") != std::string::npos) {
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
    if (text == "-" || text == "/dev/stdin") {
      if (!seen_.emplace(kStandardInput).second) return;
      files_.push_back({.path = std::string(kStandardInput),
                        .size = StandardInput(poll_)->size(),
                        .modified = Now(),
                        .named = true});
      return;
    }
    fs::path path;
    tree_ = TreeOf(text, &path);
    matched_ = 0;
    const bool glob = IsGlob(path);
    // Find throws if the reason is another than absence, such as permission.
    if (glob ? tree_->Has(path) : tree_->Find(path).kind != FileTree::kMissing) {
      const bool folder = IsFolder(path);
      Visit(path, folder ? path : fs::path(), !folder);
    } else if (glob) {
      fs::path base;
      auto part = path.begin();
      for (; !IsGlob(*part) || tree_->Has(base / *part); ++part) base /= *part;
      Expand(base, {part, path.end()}, base.empty() ? "." : base);
    } else {
      throw Error(ErrorKind::kIo, text + ": there is no such file or folder");
    }
    if (matched_ == 0) throw Error(ErrorKind::kIo, text + ": there is no data file there");
  }

  std::vector<InputFile> Finish() { return std::move(files_); }

 private:
  bool IsFolder(const fs::path& path) { return tree_->Find(path).kind == FileTree::kFolder; }

  void Expand(const fs::path& at, const std::vector<fs::path>& parts, const fs::path& base) {
    if (parts.empty() || parts[0].empty()) return Visit(at, base, false);
    if (!IsFolder(at.empty() ? "." : at)) return;
    const std::string pattern = parts[0].string();
    const std::vector<fs::path> rest(parts.begin() + 1, parts.end());
    if (!IsGlob(pattern)) {
      if (tree_->Has(at / pattern)) Expand(at / pattern, rest, base);
      return;
    }
    if (pattern == "**") Expand(at.empty() && rest.empty() ? "." : at, rest, base);
    for (const fs::path& entry : tree_->Entries(at)) {
      poll_();
      const std::string name = entry.filename().string();
      if (IsHidden(name) || fnmatch(pattern.c_str(), name.c_str(), 0) != 0) continue;
      Expand(entry, pattern == "**" ? parts : rest, base);
    }
  }

  /// Folders below `base` may be partitions.
  void Visit(const fs::path& path, const fs::path& base, bool named) {
    poll_();
    const FileTree::Entry found = tree_->Find(path);
    const bool folder = found.kind == FileTree::kFolder;
    if (!folder && found.kind != FileTree::kFile) {
      throw Error(ErrorKind::kIo, tree_->Name(path) +
                                      ": this is a pipe, a device or a broken link, " +
                                      "not a file; to read a pipe, give - and redirect it");
    }
    const fs::path real = tree_->Real(path);
    if (folder) tree_->WillWalk(path);
    RefuseTables(folder ? real : real.parent_path(), path);
    if (folder) {
      // A link may lead back to a folder that is being listed.
      if (!open_folders_.insert(real).second) return;
      for (const fs::path& entry : tree_->Entries(path)) {
        if (!IsHidden(entry.filename().string())) Visit(entry, base, false);
      }
      open_folders_.erase(real);
      return;
    }
    ++matched_;
    if (!seen_.insert(tree_->Name(real)).second) return;
    InputFile& file = files_.emplace_back();
    file = {
        .path = tree_->Name(path), .size = found.size, .modified = found.modified, .named = named};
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
    for (; cleared_.insert(tree_->Name(folder)).second; folder = folder.parent_path()) {
      if (const char* table = TableRootedAt(*tree_, folder)) {
        throw Error(
            ErrorKind::kData,
            Concat(tree_->Name(path), ": ", tree_->Name(folder), " is ", table,
                   ", which may hold dead files that would be counted. Read it with its own "
                   "reader, and pass that DataFrame or Arrow stream to parshall.check"));
      }
    }
  }

  const Poll& poll_;
  std::unique_ptr<FileTree> tree_;
  std::vector<InputFile> files_;
  int64_t matched_ = 0;
  std::set<std::string> seen_;
  std::set<fs::path> open_folders_;
  std::set<std::string> cleared_;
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
    std::error_code ignored;
    return name != "." && name != ".." && IsHidden(name) && fs::exists(path, ignored);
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
  if (file.path == kStandardInput) return;
  fs::path path;
  const std::unique_ptr<FileTree> tree = TreeOf(file.path, &path);
  const FileTree::Entry now =
      IsRemote(file.path) || tree->Has(path) ? tree->Find(path) : FileTree::Entry();
  if (now.kind != FileTree::kFile || now.size != file.size || now.modified != file.modified) {
    throw Error(ErrorKind::kIo, file.path + ": it was changed or removed during the run");
  }
}

}  // namespace parshall
