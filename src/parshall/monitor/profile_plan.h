#pragma once

#include <string>
#include <vector>

#include "parshall/monitor/profile.h"
#include "parshall/run/partial.h"

namespace parshall {

/// A scan with one measure for each column.
class ProfilePlan {
 public:
  explicit ProfilePlan(Schema schema);

  const Schema& schema() const { return schema_; }
  const ScanPlan& scan() const { return scan_; }

  Profile Finish(const Partial& totals, std::vector<std::string> notes) const;

 private:
  Schema schema_;
  ScanPlan scan_{0};
};

class Source;
/// With every field of JSON files, however late it first appears.
std::shared_ptr<const Source> OpenForProfile(const Data& data, const RunOptions& options);

}  // namespace parshall
