#include "parshall/check/prepared_run.h"

#include <chrono>

namespace parshall {
namespace {

int64_t Now() {
  const auto since_epoch = std::chrono::system_clock::now().time_since_epoch();
  return std::chrono::duration_cast<std::chrono::microseconds>(since_epoch).count();
}

}  // namespace

PreparedRun::PreparedRun(const Suite& suite, std::shared_ptr<const Source> opened)
    : source(std::move(opened)), now(Now()), planner(source->schema(), now) {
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
  auto due = std::chrono::steady_clock::now();
  return DataAccess::Open(data, [&] {
    if (!options.on_progress || std::chrono::steady_clock::now() < due) return;
    options.on_progress({});
    due = std::chrono::steady_clock::now() + std::chrono::milliseconds(50);
  });
}

}  // namespace parshall
