#pragma once

#include <map>
#include <string>
#include <vector>

#include "parshall/aggregate/aggregator.h"
#include "parshall/monitor/profile.h"
#include "parshall/run/partial.h"

namespace parshall {

/// A scan with one measure for each column that can be read.
class ProfilePlan {
 public:
  explicit ProfilePlan(Schema schema);

  const Schema& schema() const { return schema_; }
  const ScanPlan& scan() const { return scan_; }

  Profile Finish(const Partial& totals, std::vector<std::string> notes) const;

 private:
  /// The tallies hold microseconds, so a column of nanoseconds has its distinct values counted
  /// apart.
  struct Distinct {
    AggregateCall call;
    size_t measure;
  };

  Schema schema_;
  /// By column.
  std::map<int, size_t> tallies_;
  std::map<int, Distinct> distincts_;
  ScanPlan scan_{0};
};

class Source;
/// With every field of JSON files, however late it first appears.
std::shared_ptr<const Source> OpenForProfile(const Data& data, const RunOptions& options);

}  // namespace parshall
