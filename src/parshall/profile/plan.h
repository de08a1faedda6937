#pragma once

#include <map>
#include <string>
#include <vector>

#include "parshall/aggregate/aggregator.h"
#include "parshall/profile/placeholders.h"
#include "parshall/run/job.h"

namespace parshall {

/// A scan with one measure for each column that can be read.
class ProfilePlan final : public JobPlan {
 public:
  explicit ProfilePlan(Schema schema);

  const ScanPlan& scan() const override { return scan_; }
  Recipe recipe() const override;

  ProfileWithPlaceholders Finish(const Partial& totals, std::vector<std::string> notes) const;

 private:
  /// The buffers hold microseconds, so a column of nanoseconds has its distinct values counted
  /// apart.
  struct Distinct {
    AggregateCall call;
    size_t measure;
  };

  Schema schema_;
  /// Each column's measure.
  std::map<int, size_t> measures_;
  std::map<int, Distinct> distincts_;
  ScanPlan scan_{0};
};

namespace internal {

/// Not part of the API. Without a `cluster`, the job runs on this machine's threads.
PARSHALL_EXPORT ProfileWithPlaceholders ProfileOn(const Executor* cluster, const Data& data,
                                                  const RunOptions& options);

}  // namespace internal
}  // namespace parshall
