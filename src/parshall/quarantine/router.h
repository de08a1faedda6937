#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "parshall/check/keys/failing.h"
#include "parshall/check/plan/prepared_run.h"
#include "parshall/quarantine/sink.h"
#include "parshall/quarantine/table_writer.h"

namespace parshall {

/// Routes a run's rows to their parts: in the suite's own job, unless a verdict rests on later
/// rows.
class Router {
 public:
  /// Without `paths`, the parts stay in memory, or on the cluster. Throws if the source's columns
  /// cannot be handed on. The arguments must outlive the router.
  Router(const PreparedRun& run, const Executor& next, const QuarantinePaths* paths);

  /// Executes one of the run's jobs, and routes its rows if their verdicts are known.
  JobResult Execute(const Job& job);
  /// After the run: routes the rows in a job of their own if that is still needed.
  void Complete(Report* report);
  /// Publishes the files, or hands over the tables.
  Parts Finish(Report report);

 private:
  /// `totals`, if they are given, are of a job that computed the variant.
  void Assume(size_t check, const Variant& variant, const Partial* totals = nullptr);
  /// How rows are judged, by what has been read so far.
  Routing Known() const;
  JobResult Route(Job job);
  LocatedRows LocateSpilledKeys(const Routing& routing) const;
  void Verify(const Report& report) const;
  /// Why no row can be said to have passed; empty if rows can.
  std::string WhyNonePassed(const Report& report) const;

  const PreparedRun& run_;
  const Executor& next_;
  std::optional<Outputs> outputs_;
  std::optional<TableWriter> tables_;
  /// The positions in the suite of the checks that judge rows.
  std::vector<size_t> row_checks_;
  /// The tests of the row checks that can be evaluated, as far as their types and keys are known.
  std::map<size_t, Routing::Test> tests_;
  /// Failing keys that are too many for a Routing, by the check's position.
  std::map<size_t, FailingKeys> spilled_keys_;
  std::optional<std::string> selection_;
  /// Whether some check must see every row before any can be routed.
  bool keyed_ = false;
  /// Whether some row check had an error.
  bool any_unjudged_ = false;
  std::optional<int64_t> rows_;
  /// How the rows were last routed, and what came of that.
  std::optional<Routing> last_;
  RoutingSink::Receipt receipt_;
};

}  // namespace parshall
