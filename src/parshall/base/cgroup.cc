#include "parshall/base/cgroup.h"

#include <algorithm>
#include <fstream>
#include <iterator>
#include <sstream>
#include <string>
#include <string_view>

#include "parshall/base/strings.h"

namespace parshall {
namespace {

using std::filesystem::path;

bool ListsController(std::string_view with_commas, std::string_view controller) {
  return Concat(",", with_commas, ",").find(Concat(",", controller, ",")) != std::string::npos;
}

/// In mountinfo a space is `\040`.
std::string WithoutOctalEscapes(std::string_view text) {
  std::string plain;
  for (size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '\\' && i + 3 < text.size()) {
      plain +=
          static_cast<char>((text[i + 1] & 7) << 6 | (text[i + 2] & 7) << 3 | (text[i + 3] & 7));
      i += 3;
    } else {
      plain += text[i];
    }
  }
  return plain;
}

/// Version 2 is the hierarchy whose list of controllers is empty.
std::optional<path> OwnGroup(const path& root, std::string_view controller) {
  std::ifstream groups(root / "proc/self/cgroup");
  for (std::string number, controllers, group; std::getline(groups, number, ':') &&
                                               std::getline(groups, controllers, ':') &&
                                               std::getline(groups, group);) {
    if (ListsController(controllers, controller)) return group;
  }
  return std::nullopt;
}

std::vector<path> FoldersOfController(const path& root, std::string_view controller) {
  std::vector<path> folders;
  std::ifstream mounts(root / "proc/self/mountinfo");
  for (std::string line; std::getline(mounts, line);) {
    if (line.find(" - cgroup") == std::string::npos) continue;
    // Three numbers, the group that is mounted, where, options, "-", type, source and controllers.
    std::istringstream words(line);
    const std::vector<std::string> fields(std::istream_iterator<std::string>(words), {});
    if (fields.size() < 9) continue;
    const bool unified = line.find(" - cgroup2 ") != std::string::npos;
    if (!unified && !ListsController(fields.back(), controller)) continue;
    const std::optional<path> own = OwnGroup(root, unified ? "" : controller);
    if (!own) continue;
    // A container's mount starts at its own group. Another mount may not reach this process's.
    const path below = own->lexically_relative(WithoutOctalEscapes(fields[3]));
    if (below.empty() || *below.begin() == "..") continue;
    folders.push_back(root / path(WithoutOctalEscapes(fields[4])).relative_path());
    for (const path& name : below) {
      if (name != ".") folders.push_back(folders.back() / name);
    }
  }
  return folders;
}

/// 0 for `max`, -1 and a file that is not there, which all mean no limit.
int64_t LimitIn(const path& file) {
  int64_t limit = 0;
  return std::ifstream(file) >> limit ? std::max<int64_t>(limit, 0) : 0;
}

void Tighten(int64_t limit, std::optional<int64_t>* tightest) {
  if (limit > 0) *tightest = std::min(limit, tightest->value_or(limit));
}

int64_t CoresOfQuota(int64_t quota, int64_t period) {
  return quota > 0 && period > 0 ? (quota - 1) / period + 1 : 0;
}

}  // namespace

ControlGroups::ControlGroups(const path& root)
    : memory_(FoldersOfController(root, "memory")), cpu_(FoldersOfController(root, "cpu")) {}

std::optional<int64_t> ControlGroups::MemoryBytes() const {
  std::optional<int64_t> bytes;
  for (const path& folder : memory_) {
    // Past memory.high a process is not killed, but it all but stops.
    for (const char* name : {"memory.max", "memory.high", "memory.limit_in_bytes"})
      Tighten(LimitIn(folder / name), &bytes);
    // Version 1 also tells of ancestors that are not mounted.
    std::ifstream stats(folder / "memory.stat");
    std::string name;
    for (int64_t value = 0; stats >> name >> value;) {
      if (name == "hierarchical_memory_limit") Tighten(value, &bytes);
    }
  }
  return bytes;
}

std::optional<int64_t> ControlGroups::Cores() const {
  std::optional<int64_t> cores;
  for (const path& folder : cpu_) {
    int64_t quota = 0;
    int64_t period = 0;
    if (std::ifstream(folder / "cpu.max") >> quota >> period)
      Tighten(CoresOfQuota(quota, period), &cores);
    Tighten(
        CoresOfQuota(LimitIn(folder / "cpu.cfs_quota_us"), LimitIn(folder / "cpu.cfs_period_us")),
        &cores);
  }
  return cores;
}

}  // namespace parshall
