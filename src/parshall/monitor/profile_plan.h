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
/// What was assumed in order to read it, and which columns it may have missed.
std::vector<std::string> NotesForProfile(const Source& source);

}  // namespace parshall
