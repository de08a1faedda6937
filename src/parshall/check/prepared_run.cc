#include "parshall/check/prepared_run.h"

#include "parshall/base/calendar.h"

namespace parshall {

PreparedRun::PreparedRun(const Suite& suite, std::shared_ptr<const Source> opened,
                         int64_t start_time)
    : source(std::move(opened)),
      now(start_time),
      planner(source->schema(), suite.aggregators(), now) {
  for (size_t i = 0; i < suite.entries().size(); ++i) {
    const Check& check = *suite.entries()[i].check;
    if (dynamic_cast<const ClassicCheck*>(&check) != nullptr) {
      classic.push_back(i);
    } else {
      scanned.emplace(i, planner.Plan(check));
    }
  }
  if (!classic.empty()) census = planner.PlanCensus();
}

void RequireChecks(const Suite& suite) {
  if (suite.entries().empty()) TypeError("the suite is empty: it has no checks");
}

int64_t NowOf(const RunOptions& options) {
  return options.now ? options.now->micros_since_epoch : Now();
}

}  // namespace parshall
