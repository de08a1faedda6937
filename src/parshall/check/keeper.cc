#include "parshall/check/keeper.h"

#include "parshall/run/scan.h"

namespace parshall {

Engine LocalEngine(const PreparedRun& run, const RunOptions& options) {
  return {.scan =
              [&](const ScanRequest& request) {
                return ScanResult{Scan(request.plan, *run.source, options)};
              },
          .scan_portions =
              [&](const ScanRequest& request, const std::vector<Portion>& portions,
                  const OnPortion& on_portion) {
                ScanPortions(request.plan, *run.source, options, portions, on_portion);
                return std::optional<Partial>();
              }};
}

}  // namespace parshall
