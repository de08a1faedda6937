#include "parshall/quarantine/router.h"

#include <algorithm>

#include "parshall/base/strings.h"
#include "parshall/quarantine/part_columns.h"

namespace parshall {
namespace {

class Router {
 public:
  Router(const Suite& suite, const PreparedRun& run, const RoutingEngine& engine)
      : suite_(suite), run_(run), engine_(engine) {
    for (const auto& [index, planned] : run.scanned) {
      const Check* check = suite.entries()[index].check.get();
      const bool keyed = dynamic_cast<const KeyCheck*>(check) != nullptr;
      if (!keyed && dynamic_cast<const RowCheck*>(check) == nullptr) continue;
      row_checks_.push_back(index);
      routed_.keyed = routed_.keyed || (keyed && !planned.variants[0].problem);
      Assume(index, planned.variants[0]);
    }
    if (run.selection && !run.selection->variants[0].problem) {
      selection_ = WideningsToBytes(run.selection->variants[0].widenings);
    }
  }

  Routed Run(const RunOptions& options) && {
    routed_.report = parshall::Run(suite_, run_, options,
                                   [this](const ScanRequest& request) { return Scan(request); });
    Report& report = routed_.report;
    for (const size_t index : row_checks_) {
      if (report.checks[index].status != Status::kError) continue;
      tests_.erase(index);
      routed_.unjudged.push_back(index);
    }
    routed_.routing = Known();
    if (const std::string doubt = Doubt(); !doubt.empty()) {
      routed_.doubt = "no row is known to have passed, as " + doubt;
    }
    if (const std::string name = DisplacedName(run_.source->schema()); !name.empty()) {
      report.notes.push_back(Concat("the data has a column ", kFailedChecks,
                                    " already, which in failed and warned rows is ", name));
    }
    if (engine_.route && engine_.wanted(report)) {
      if (last_ != routed_.routing) RouteAlone();
      Verify();
    }
    return std::move(routed_);
  }

 private:
  std::string Doubt() const {
    const Report& report = routed_.report;
    bool any_critical = false;
    for (const size_t index : row_checks_) {
      const CheckResult& check = report.checks[index];
      if (check.severity != Severity::kCritical) continue;
      any_critical = true;
      if (check.status != Status::kError) continue;
      return Concat("the check ", Quoted(check.id), " had an error: ", check.message);
    }
    // A critical check fails each row that the suite's `where` cannot read.
    const bool unsure = run_.selection && !report.rows && report.status == Status::kError;
    return unsure && !any_critical ? "the suite's where had an error" : "";
  }

  /// `totals`, if it is given, is of a scan that computed the variant.
  void Assume(size_t index, const Variant& variant, const Partial* totals = nullptr) {
    tests_.erase(index);
    if (variant.problem) return;
    Routing::Test& test = tests_[index];
    test = {.check = index, .widenings = WideningsToBytes(variant.widenings)};
    if (totals == nullptr || variant.keys == nullptr || totals->slots[variant.measures[0]].error)
      return;
    const FailingKeys failing =
        FailingKeysOf(KeyCounts::Of(totals->BufferOf(variant.measures[0])),
                      dynamic_cast<const KeyCheck&>(*suite_.entries()[index].check));
    if (!engine_.keeps(index, failing)) test.failing_keys = failing.ToBytes();
  }

  /// By what has been read so far.
  Routing Known() const {
    Routing routing{.selection = selection_};
    for (const auto& entry : tests_) routing.tests.push_back(entry.second);
    return routing;
  }

  ScanResult Scan(const ScanRequest& request) {
    // Planned in the runner's order, the checks of a second scan get the runner's measures.
    Planner second(run_.source->schema(), suite_,
                   ReplanSettings(run_.now, ReferenceSchemas(run_.planner)));
    std::map<size_t, Variant> again;
    for (const auto& [index, widenings] : request.again) {
      const Variant variant = second.Plan(CheckAt(suite_, index), widenings);
      if (std::ranges::count(row_checks_, index) > 0) Assume(index, again[index] = variant);
    }
    const bool routes = engine_.route && !routed_.keyed && last_ != Known();
    ScanResult result = routes ? *Route(&request, Known()) : engine_.scan(request);
    if (!std::exchange(result.settled, true)) request.planner->SettleKeys(result.totals);
    rows_ = result.totals.rows;
    for (const auto& [index, variant] : again) Assume(index, variant, &result.totals);
    if (request.again.empty()) Settle(result.totals);
    return result;
  }

  void Settle(const Partial& totals) {
    for (const size_t index : row_checks_) {
      const PlannedCheck& planned = run_.scanned.at(index);
      const Variant* variant = planned.VariantFor(planned.Settled(totals));
      if (variant != nullptr) Assume(index, *variant, &totals);
    }
    if (selection_) selection_ = WideningsToBytes(run_.selection->Settled(totals));
  }

  std::optional<ScanResult> Route(const ScanRequest* request, const Routing& routing) {
    RoutingEngine::Pass pass = engine_.route(request, routing);
    last_ = routing;
    scans_of_last_ = pass.scans;
    routed_.tally = std::move(pass.tally);
    routed_.tally.failures.resize(routing.tests.size());
    return std::move(pass.scan);
  }

  void RouteAlone() {
    Report& report = routed_.report;
    if (last_) {
      report.notes.push_back(Concat(routed_.unjudged.empty()
                                        ? "later rows changed the type of a column"
                                        : "a check had an error",
                                    ", so the data was read again to split it"));
    }
    Route(nullptr, routed_.routing);
    report.scans += scans_of_last_;
    const RowTally& tally = routed_.tally;
    if (!report.rows && !run_.selection) report.rows = tally.passed + tally.failed + tally.outside;
  }

  /// Parts that contradict their report must never be handed on.
  void Verify() const {
    const Report& report = routed_.report;
    const RowTally& tally = routed_.tally;
    bool agree = !rows_ || rows_ == tally.passed + tally.failed + tally.outside;
    for (size_t i = 0; i < tally.failures.size(); ++i) {
      const auto& counts = report.checks[routed_.routing.tests[i].check].rows;
      agree = agree && (!counts || counts->failed == tally.failures[i]);
    }
    if (agree) return;
    throw Error(ErrorKind::kIo,
                "the rows that were split are not those that were counted, so the data seems to "
                "have changed during the run");
  }

  const Suite& suite_;
  const PreparedRun& run_;
  const RoutingEngine& engine_;
  std::vector<size_t> row_checks_;
  /// Of those that can be evaluated, as far as their columns' types and their keys are known.
  std::map<size_t, Routing::Test> tests_;
  std::optional<std::string> selection_;
  std::optional<int64_t> rows_;
  std::optional<Routing> last_;
  int64_t scans_of_last_ = 0;
  Routed routed_;
};

}  // namespace

Routed RunAndRoute(const Suite& suite, const PreparedRun& run, const RunOptions& options,
                   const RoutingEngine& engine) {
  return Router(suite, run, engine).Run(options);
}

PlanSettings SplitSettings(const RunOptions& options) {
  PlanSettings settings(options);
  settings.keep_failing_keys = true;
  return settings;
}

}  // namespace parshall
