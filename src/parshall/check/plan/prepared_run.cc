#include "parshall/check/plan/prepared_run.h"

#include "parshall/check/catalogue.h"

namespace parshall {

PreparedRun::PreparedRun(const Suite& suite, std::shared_ptr<const Source> opened,
                         const PlanSettings& settings)
    : suite(suite),
      source(std::move(opened)),
      now(settings.now),
      planner(source->schema(), suite, settings) {
  for (size_t i = 0; i < suite.entries().size(); ++i) {
    const Check& check = *suite.entries()[i].check;
    if (check.AsClassicCheck() != nullptr) {
      classic.push_back(i);
    } else {
      scanned.emplace(i, planner.Plan(check));
    }
  }
  if (!suite.where().empty()) selection = planner.Plan(CheckAt(suite, suite.entries().size()));
  if (!classic.empty()) census = planner.PlanCensus();
}

void Rescan::Add(size_t check, const Widenings& widenings) {
  variants_.emplace(check, Plan(CheckAt(suite(), check), widenings));
}

const Check& CheckAt(const Suite& suite, size_t position) {
  static const CheckPtr kRowCount = RowCount({.min = int64_t{0}});
  return position == suite.entries().size() ? *kRowCount : *suite.entries().at(position).check;
}

void RequireChecks(const Suite& suite) {
  if (suite.entries().empty()) TypeError("the suite is empty: it has no checks");
}

}  // namespace parshall
