#include "parshall/check/empty_run.h"

#include <algorithm>

#include "parshall/check/kinds/builtin.h"

namespace parshall {
namespace {

bool ExpectsNoRows(const Suite& suite) {
  const auto allows = [](const Suite::Entry& entry) { return entry.check->options().allow_empty; };
  const auto demands = [](const Suite::Entry& entry) {
    return TraitsOf(*entry.check).DemandsNoRows();
  };
  return suite.allow_empty() || std::ranges::all_of(suite.entries(), allows) ||
         std::ranges::any_of(suite.entries(), demands);
}

}  // namespace

void ExcuseMissingValues(const Suite& suite, Report* report) {
  for (size_t i = 0; suite.allow_empty() && i < report->checks.size(); ++i) {
    CheckResult& result = report->checks[i];
    if (!TraitsOf(*suite.entries()[i].check).NeedsValue()) continue;
    if (result.status != Status::kFailed || result.value != Value()) continue;
    result.status = Status::kPassed;
    result.message = "there is no row, so it has no value";
  }
}

void WarnOfNoRows(const Suite& suite, const std::string& finding, Report* report) {
  if (ExpectsNoRows(suite)) return;
  report->notes.push_back(finding +
                          "; if that is expected, say allow_empty: true at the top of the suite");
  report->lacks_rows = report->rows == 0;
  report->status = std::max(report->status, Status::kWarned);
}

}  // namespace parshall
