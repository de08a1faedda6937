#pragma once

#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "parshall/check/plan/open_source.h"
#include "parshall/check/plan/planner.h"
#include "parshall/check/runner.h"
#include "parshall/source/source.h"

namespace parshall {

/// The plan of a later job: only some checks, for the types that their columns turned out to have.
class Rescan final : public Planner {
 public:
  explicit Rescan(const Planner& first)
      : Planner(first.schema(), first.suite(), first.settings()), first_(first) {}

  /// Takes checks in ascending order, as CheckAt numbers them.
  void Add(size_t check, const Widenings& widenings);
  const std::map<size_t, Variant>& variants() const { return variants_; }
  Recipe recipe() const override;

 private:
  const Planner& first_;
  std::map<size_t, Variant> variants_;
};

/// A suite planned over an opened source. No row has been read yet.
struct PreparedRun {
  PreparedRun(const Suite& suite, std::shared_ptr<const Source> opened,
              const PlanSettings& settings);
  PreparedRun(const Suite& suite, const Data& data, const PlanSettings& settings,
              JsonFields fields = JsonFields::kNamed)
      : PreparedRun(suite, OpenFor(suite, data, settings, fields), settings) {}

  const Suite& suite;
  std::shared_ptr<const Source> source;
  int64_t now;
  Planner planner;
  /// The checks that the scan serves, by position in the suite.
  std::map<size_t, PlannedCheck> scanned;
  /// Counts the rows that the suite's `where` selects, if it has one.
  std::optional<PlannedCheck> selection;
  std::vector<size_t> classic;
  /// Classic checks get each text column in a type that fits all its cells, which these find.
  std::map<int, size_t> census;
  /// Set by the run, before its second job, if it needs one.
  std::optional<Rescan> rescan;

  /// Only its row count can show that a stream did not start again for a second classic check.
  bool needs_shared_scan() const {
    return !scanned.empty() || !census.empty() || classic.size() > 1;
  }
};

void RequireChecks(const Suite& suite);

/// The suite's check at a position. After the last comes the count of the rows that `where`
/// selects.
const Check& CheckAt(const Suite& suite, size_t position);

Report Run(PreparedRun& run, const Executor& executor);

}  // namespace parshall
