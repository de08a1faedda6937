#include "parshall/quarantine/local_engine.h"

#include <map>
#include <utility>
#include <vector>

#include "parshall/quarantine/key_join.h"
#include "parshall/quarantine/tap.h"
#include "parshall/run/scan.h"

namespace parshall {
namespace {

/// Both are by the check's position in the suite.
using KeptKeys = std::map<size_t, FailingKeys>;
using LocatedRows = std::map<size_t, std::shared_ptr<const RowSet>>;

PlanSettings SettingsForMarker(const PreparedRun& run) {
  return ReplanSettings(run.now, ReferenceSchemas(run.planner));
}

LocatedRows LocateKept(const KeptKeys& kept, const Suite& suite, const PreparedRun& run,
                       const Routing& routing, const RunOptions& options) {
  Routing of_kept;
  std::vector<FailingKeys> failing;
  for (const Routing::Test& test : routing.tests) {
    if (!kept.contains(test.check)) continue;
    of_kept.tests.push_back(test);
    failing.push_back(kept.at(test.check));
  }
  LocatedRows located;
  if (failing.empty()) return located;
  const RowMarker marker(suite, run.source->schema(), SettingsForMarker(run), of_kept);
  const auto rows = RowsWithKeys(*run.source, marker, std::move(failing), options);
  for (size_t i = 0; i < rows.size(); ++i) located[of_kept.tests[i].check] = rows[i];
  return located;
}

}  // namespace

std::shared_ptr<const Source> FeedingSink(std::shared_ptr<const Source> source,
                                          const RowMarker& marker, RowSink& sink, RowTally* tally,
                                          int64_t first_partition) {
  const Tap tap = [&marker, &sink, tally](const Batch& batch, const RowPosition& first) {
    const Marks marks = marker.Mark(batch.columns, batch.rows, first);
    return [keep = sink.Take(batch, marks, marker), counts = marks.Tally(), tally] {
      keep();
      tally->Add(counts);
    };
  };
  std::vector<int> columns = sink.columns();
  columns.insert(columns.end(), marker.columns().begin(), marker.columns().end());
  return Tapped(std::move(source), tap, std::move(columns), first_partition);
}

RoutingEngine LocalRoutingEngine(const Suite& suite, const PreparedRun& run,
                                 const RunOptions& options, std::function<RowSink&()> start) {
  const auto scan = [&](const ScanRequest& request) {
    return ScanResult{Scan(request.plan, *run.source, options)};
  };
  const auto kept = std::make_shared<KeptKeys>();
  const auto keeps = [kept](size_t check, const FailingKeys& failing) {
    kept->erase(check);
    return !failing.FitInMemory() && kept->emplace(check, failing).second;
  };
  const auto route = [&, kept, start = std::move(start)](const ScanRequest* request,
                                                         const Routing& routing) {
    const LocatedRows located = LocateKept(*kept, suite, run, routing, options);
    const RowMarker marker(suite, run.source->schema(), SettingsForMarker(run), routing, located);
    RoutingEngine::Pass pass{.scans = located.empty() ? 1 : 2};
    const auto source = FeedingSink(run.source, marker, start(), &pass.tally);
    if (request != nullptr) {
      pass.scan = ScanResult{Scan(request->plan, *source, options)};
    } else {
      Scan(ScanPlan(run.now), *source, options);
    }
    return pass;
  };
  return {.scan = scan, .route = route, .keeps = keeps};
}

}  // namespace parshall
