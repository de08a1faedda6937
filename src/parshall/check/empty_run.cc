#include "parshall/check/empty_run.h"

#include <algorithm>

#include "parshall/check/kinds/builtin.h"

namespace parshall {
namespace {

const TypedObservableCheck* AsTypedObservable(const Suite::Entry& entry) {
  return dynamic_cast<const TypedObservableCheck*>(entry.check.get());
}

bool ExpectsNoRows(const Suite& suite) {
  const auto allows = [](const Suite::Entry& entry) { return entry.check->options().allow_empty; };
  const auto demands = [](const Suite::Entry& entry) {
    const TypedObservableCheck* check = AsTypedObservable(entry);
    return check != nullptr && check->DemandsNoRows();
  };
  return suite.allow_empty() || std::ranges::all_of(suite.entries(), allows) ||
         std::ranges::any_of(suite.entries(), demands);
}

}  // namespace

void ExcuseMissingFigures(const Suite& suite, Report* report) {
  for (size_t i = 0; suite.allow_empty() && i < report->checks.size(); ++i) {
    const TypedObservableCheck* check = AsTypedObservable(suite.entries()[i]);
    CheckResult& result = report->checks[i];
    if (check == nullptr || !check->NeedsValue()) continue;
    if (result.status != Status::kFailed || result.value != Value()) continue;
    result.status = Status::kPassed;
    result.message = "there is no row, so it has no value";
  }
}

void WarnOfNoRows(const Suite& suite, const std::string& finding, Report* report) {
  if (ExpectsNoRows(suite)) return;
  report->notes.push_back(finding +
                          "; if that is expected, say allow_empty: true at the top of the suite");
  report->status = std::max(report->status, Status::kWarned);
}

}  // namespace parshall
