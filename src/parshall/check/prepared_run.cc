#include "parshall/check/prepared_run.h"

#include "parshall/base/calendar.h"
#include "parshall/run/scheduler.h"

namespace parshall {

PreparedRun::PreparedRun(const Suite& suite, std::shared_ptr<const Source> opened)
    : source(std::move(opened)), now(Now()), planner(source->schema(), suite.aggregators(), now) {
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

std::shared_ptr<Source> OpenFor(const Suite& suite, const Data& data, const RunOptions& options) {
  if (suite.entries().empty())
    throw Error(ErrorKind::kSuite, "the suite is empty: it has no checks");
  return DataAccess::Open(data, PollFor(options));
}

}  // namespace parshall
