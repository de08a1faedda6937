#include "parshall/check/open_source.h"

#include "parshall/check/prepared_run.h"
#include "parshall/run/scheduler.h"

namespace parshall {

std::shared_ptr<const ReadOptions> ReadSourceBlock(Settings& block) {
  block.AllowOnly({}, "source");
  return nullptr;
}

void AddSourceChecks(Suite& /*suite*/) {}

std::shared_ptr<Source> OpenFor(const Suite& suite, const Data& data, const RunOptions& options) {
  RequireChecks(suite);
  return DataAccess::Open(data, PollFor(options));
}

}  // namespace parshall
