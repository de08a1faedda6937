#include "parshall/state/notes.h"

#include <utility>

#include "parshall/base/strings.h"

namespace parshall {

std::string TheNamed(std::string_view noun, const std::vector<std::string>& names) {
  constexpr size_t kNamed = 5;
  std::vector<std::string> shown;
  for (const std::string& name : names) {
    if (shown.size() < kNamed) shown.push_back(Quoted(name));
  }
  if (names.size() > kNamed) shown.push_back(Grouped(std::ssize(names) - kNamed) + " more");
  if (shown.size() == 1) return Concat("the ", noun, " ", shown[0]);
  const std::string last = std::move(shown.back());
  shown.pop_back();
  return Concat("the ", noun, "s ", Join(shown, ", "), " and ", last);
}

std::string TheChecks(const Suite& suite, const std::set<size_t>& checks) {
  std::vector<std::string> ids;
  ids.reserve(checks.size());
  for (const size_t check : checks) ids.push_back(suite.entries()[check].id);
  return TheNamed("check", ids);
}

}  // namespace parshall
