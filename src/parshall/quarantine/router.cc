#include "parshall/quarantine/router.h"

#include <algorithm>

#include "parshall/base/strings.h"
#include "parshall/check/plan/recipe.h"
#include "parshall/quarantine/fitness.h"
#include "parshall/quarantine/key_join.h"
#include "parshall/run/scheduler.h"

namespace parshall {
namespace {

bool WritesOnThreads(const PreparedRun& run) {
  return ThreadsFor(run.planner.settings().options.threads) > 1;
}

}  // namespace

Router::Router(const PreparedRun& run, const Executor& next, const QuarantinePaths* paths)
    : run_(run), next_(next) {
  const Source& source = *run.source;
  if (paths != nullptr) {
    outputs_.emplace(*paths, source, run.suite, WritesOnThreads(run),
                     PollFor(run.planner.settings().options));
  } else {
    RequireNamesOnce(source.schema());
    if (next.kind != Executor::Kind::kRemoteRows) {
      RequireFaithfulColumns(source, /*in_memory=*/next.kind == Executor::Kind::kThreads);
      RequireFewKeys(source, source.schema().size());
    }
  }
  for (const auto& [index, planned] : run.scanned) {
    if (run.suite.entries()[index].check->AsRowCheck() == nullptr) continue;
    row_checks_.push_back(index);
    keyed_ = keyed_ || planned.variants[0].keys;
    Assume(index, planned.variants[0]);
  }
  if (run.selection && !run.selection->variants[0].problem) {
    selection_ = WideningsToBytes(run.selection->variants[0].widenings);
  }
}

JobResult Router::Execute(const Job& job) {
  const auto assume_rescan = [&](const Partial* totals) {
    for (const auto& [index, variant] : run_.rescan->variants()) {
      if (std::ranges::binary_search(row_checks_, index)) Assume(index, variant, totals);
    }
  };
  if (run_.rescan) assume_rescan(nullptr);
  const bool routes = next_.kind != Executor::Kind::kRemoteRows && !keyed_ && last_ != Known();
  JobResult result = routes ? Route(job) : next_.execute(job);
  const Partial& totals = result.totals;
  rows_ = totals.rows;
  if (run_.rescan) {
    assume_rescan(&totals);
    return result;
  }
  for (const size_t index : row_checks_) {
    const PlannedCheck& planned = run_.scanned.at(index);
    const Variant* variant = planned.VariantFor(planned.Settled(totals));
    if (variant != nullptr) Assume(index, *variant, &totals);
  }
  if (selection_) selection_ = WideningsToBytes(run_.selection->Settled(totals));
  return result;
}

void Router::Complete(Report* report) {
  const bool is_lazy = next_.kind == Executor::Kind::kRemoteRows;
  for (const size_t index : row_checks_) {
    const CheckResult& check = report->checks[index];
    any_unjudged_ = any_unjudged_ || check.status == Status::kError;
    // A check that no row broke need not send its columns to the cluster's workers.
    const bool is_spared = is_lazy && check.rows && check.rows->failed == 0;
    if (check.status == Status::kError || is_spared) tests_.erase(index);
  }
  if (const std::string name = DisplacedName(run_.source->schema()); !name.empty()) {
    report->notes.push_back(Concat("the data has a column ", kFailedChecks,
                                   " already, which in failed and warned rows is ", name));
  }
  const Rescan nothing(run_.planner);
  if (is_lazy) {
    // The cluster marks its rows when a part is read, so there is nothing to verify yet.
    if (Known() != Routing()) Route({nothing, run_.source});
    if (keyed_) ++report->scans;
    return;
  }
  if (outputs_ && !outputs_->Gate(*report)) return;
  if (last_ != Known()) {
    if (last_) {
      report->notes.push_back(
          Concat(any_unjudged_ ? "a check had an error" : "later rows changed the type of a column",
                 ", so the data was read again to split it"));
    }
    report->scans += Route({nothing, run_.source}).scans;
    if (!report->rows && !run_.selection) report->rows = receipt_.rows.total();
  }
  Verify(*report);
}

Parts Router::Finish(Report report) {
  Parts parts{.doubt = WhyNonePassed(report)};
  if (tables_) tables_->Fill(&parts);
  if (outputs_) {
    PartFiles& files = receipt_.files;
    if (next_.kind != Executor::Kind::kThreads) {
      files = outputs_->Joined(files, PollFor(run_.planner.settings().options));
    }
    outputs_->Publish(receipt_.rows, files, any_unjudged_, &report);
  }
  parts.report = std::move(report);
  return parts;
}

void Router::Assume(size_t check, const Variant& variant, const Partial* totals) {
  tests_.erase(check);
  if (variant.problem) return;
  Routing::Test& test = tests_[check];
  test = {.check = check, .widenings = WideningsToBytes(variant.widenings)};
  if (totals == nullptr || !variant.keys || totals->slots[variant.measures[0]].error) return;
  const FailingKeys failing =
      FailingKeysOf(totals->BufferOf(variant.measures[0]), *run_.suite.entries()[check].check);
  spilled_keys_.erase(check);
  if (next_.kind == Executor::Kind::kThreads && !failing.FitInMemory()) {
    spilled_keys_.emplace(check, failing);
  } else {
    test.failing_keys = failing.ToBytes();
  }
}

Routing Router::Known() const {
  Routing routing{.selection = selection_};
  for (const auto& entry : tests_) routing.tests.push_back(entry.second);
  return routing;
}

JobResult Router::Route(Job job) {
  const bool is_here = next_.kind == Executor::Kind::kThreads;
  RoutingSink::Orders orders{.routing = last_.emplace(Known())};
  orders.shape = outputs_ ? outputs_->shape() : RowShape::Of(*run_.source, run_.suite);
  if (outputs_) orders.destinations = is_here ? outputs_->destinations() : outputs_->ForWorkers();
  RowWriter* kept = is_here && !outputs_ ? &tables_.emplace(orders.shape) : nullptr;
  const LocatedRows located = LocateSpilledKeys(orders.routing);
  RoutingSink sink(run_.planner, std::move(orders), kept, WritesOnThreads(run_), located);
  job.sink = &sink;
  JobResult result = next_.execute(job);
  if (!located.empty()) ++result.scans;
  receipt_ = sink.Close();
  return result;
}

LocatedRows Router::LocateSpilledKeys(const Routing& routing) const {
  Routing spilled;
  std::vector<FailingKeys> failing;
  for (const Routing::Test& test : routing.tests) {
    if (!spilled_keys_.contains(test.check)) continue;
    spilled.tests.push_back(test);
    failing.push_back(spilled_keys_.at(test.check));
  }
  LocatedRows located;
  if (failing.empty()) return located;
  const auto rows = RowsWithKeys(*run_.source, RowMarker(run_.planner, spilled), std::move(failing),
                                 run_.planner.settings().options);
  for (size_t i = 0; i < rows.size(); ++i) located[spilled.tests[i].check] = rows[i];
  return located;
}

void Router::Verify(const Report& report) const {
  const RoutedRows& routed = receipt_.rows;
  bool agree = !rows_ || rows_ == routed.total();
  auto failures = routed.failures.begin();
  for (const auto& entry : tests_) {
    const auto& counts = report.checks[entry.first].rows;
    agree = agree && (!counts || counts->failed == *failures);
    ++failures;
  }
  // Parts that contradict their report must never be handed on.
  if (agree) return;
  throw Error(ErrorKind::kIo,
              "the rows that were split are not those that were counted, so the data seems to "
              "have changed during the run");
}

std::string Router::WhyNonePassed(const Report& report) const {
  const std::string start = "no row is known to have passed, as ";
  bool any_critical = false;
  for (const size_t index : row_checks_) {
    const CheckResult& check = report.checks[index];
    if (check.severity != Severity::kCritical) continue;
    any_critical = true;
    if (check.status != Status::kError) continue;
    return Concat(start, "the check ", Quoted(check.id), " had an error: ", check.message);
  }
  // A critical check fails each row that the suite's `where` cannot read.
  const bool unsure = run_.selection && !report.rows && report.status == Status::kError;
  return unsure && !any_critical ? start + "the suite's where had an error" : "";
}

}  // namespace parshall
