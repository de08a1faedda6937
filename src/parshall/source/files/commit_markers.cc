#include "parshall/source/files/commit_markers.h"

#include <algorithm>
#include <string_view>

#include "parshall/base/error.h"
#include "parshall/base/json_scanner.h"
#include "parshall/base/strings.h"
#include "parshall/source/files/format.h"

namespace parshall {

CommitMarkers::CommitMarkers(FileTree& tree, const std::vector<FileTree::Path>& entries) {
  for (const FileTree::Path& entry : entries) {
    const std::string name = entry.filename().string();
    const bool commits = name.starts_with("_committed_");
    if (!commits && !name.starts_with("_started_")) continue;
    const std::string id = name.substr(name.find('_', 1) + 1);
    if (id.empty() || !std::ranges::all_of(id, IsDigit)) continue;
    transactions_.insert(id);
    if (commits) ReadCommit(tree, entry);
  }
}

void CommitMarkers::ReadCommit(FileTree& tree, const FileTree::Path& marker) {
  const FileTree::Entry found = tree.Find(marker);
  const InputFile file{.path = tree.Name(marker), .size = found.size, .modified = found.modified};
  const std::string text = FirstBytes(file, file.size);
  bool lists_added = false;
  const auto read_list = [&](std::string_view key, const JsonValue& list) {
    if (key != "added" && key != "removed") return;
    std::set<std::string>& names = key == "added" ? added_ : removed_;
    const bool is_list = JsonScanner().Scan(
        list.text, JsonKind::kArray,
        [&](std::string_view, const JsonValue& name) { names.emplace(name.text); });
    if (key == "added") lists_added = is_list;
  };
  if (!JsonScanner().Scan(text, JsonKind::kObject, read_list) || !lists_added) {
    throw Error(ErrorKind::kData,
                file.path + ": this commit marker is damaged, so it is not known which of the " +
                    "files beside it were committed");
  }
}

bool CommitMarkers::IsDead(const std::string& name) const {
  return removed_.contains(name) ||
         (transactions_.contains(TransactionOf(name)) && !added_.contains(name));
}

std::string TransactionOf(const std::string& name) {
  constexpr std::string_view kBefore = "-tid-";
  const size_t found = name.find(kBefore);
  if (found == std::string::npos) return {};
  const size_t start = found + kBefore.size();
  return name.substr(start, name.find_first_not_of("0123456789", start) - start);
}

}  // namespace parshall
