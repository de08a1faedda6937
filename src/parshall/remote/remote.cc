#include "parshall/remote/remote.h"

#include <arrow/type.h>

#include "parshall/check/keeper.h"
#include "parshall/check/keys/shuffle.h"
#include "parshall/pushdown/spark_cases.h"
#include "parshall/pushdown/spark_query.h"
#include "parshall/remote/portions.h"
#include "parshall/remote/recipe.h"
#include "parshall/remote/scanners.h"
#include "parshall/run/ledger.h"
#include "parshall/run/task.h"
#include "parshall/source/files/file_source.h"
#include "parshall/source/unread_source.h"
#include "parshall/types/schema_bytes.h"

namespace parshall::internal {
namespace {

RemoteScan ScanFor(const PreparedRun& run, const ScanRequest& request) {
  const PlanSettings& settings = run.planner.settings();
  PlanRecipe recipe{.settings = {run.now, settings.samples, settings.options.memory_limit,
                                 settings.options.spill_directory, settings.keep_failing_keys},
                    .schema = SchemaToBytes(run.source->schema())};
  for (const auto& [name, reference] : run.planner.references()) {
    recipe.reference_schemas[name] = SchemaToBytes(reference.source->schema());
  }
  for (const auto& [check, widenings] : request.again) {
    for (const auto& [text, type] : widenings) {
      recipe.widenings[check][text] = {type.kind, type.precision, type.scale};
    }
  }
  RemoteScan scan{.plan = BytesOf(recipe), .columns = AllRemains(request.plan).columns};
  scan.holds_keys = request.planner->holds_keys();
  for (const auto& [name, reference] : request.planner->references()) {
    if (!reference.targets.empty())
      scan.reference_columns[name] = AllRemains(reference.plan).columns;
  }
  if (const auto query = SparkQuery::Of(request.plan)) {
    scan.spark_columns = query->columns();
    scan.spark_aggregates = query->aggregates();
    scan.spark_cases.assign(query->cases().begin(), query->cases().end());
  }
  return scan;
}

Partial TotalOf(const ScanPlan& plan, const RemoteResult& result, int64_t tasks) {
  if (result.aggregates) return SparkQuery::Of(plan)->Load(*result.aggregates);
  Ledger ledger(Partial(plan), tasks);
  for (int64_t task = 0; task < std::ssize(result.partials); ++task) {
    ledger.Record(task, 0, Partial::Deserialize(plan, result.partials[task]));
    ledger.Settle();
  }
  return std::move(ledger).Finish();
}

/// Adds to `keys` what comes of reading the references and counting the keys.
RemoteResult RunTasks(const ScanRequest& request, RemoteScan scan, const RunRemotely& run,
                      Partial& keys) {
  request.planner->ReadReferences(keys);
  KeyParcels parcels(request.plan, keys);
  while (auto parcel = parcels.Next()) scan.parcels.push_back(std::move(*parcel));
  RemoteResult result = run(scan);
  for (const std::string& partial : result.key_partials)
    keys.Merge(Partial::Deserialize(request.plan, partial));
  return result;
}

/// Each shard must give a partial.
ScanResult ScanRemotely(const ScanRequest& request, const RemoteScan& scan,
                        const RunRemotely& run) {
  Partial keys(request.plan);
  const RemoteResult result = RunTasks(request, scan, run, keys);
  Partial total = TotalOf(request.plan, result,
                          std::ssize(scan.shards.empty() ? result.partials : scan.shards));
  total.Merge(keys);
  return {.totals = std::move(total), .scans = result.scans, .settled = true};
}

Engine FileEngine(const PreparedRun& prepared, const RunRemotely& run) {
  const auto scan_portions = [&](const ScanRequest& request, const std::vector<Portion>& portions,
                                 const OnPortion& on_portion) {
    const RemotePortions parts(*prepared.source, portions);
    RemoteScan scan = ScanFor(prepared, request);
    for (const RemoteShard& shard : parts.shards()) scan.shards.push_back(BytesOf(shard));
    scan.tasks = parts.tasks();
    std::optional<Partial> keys(request.plan);
    parts.Deliver(request.plan, RunTasks(request, std::move(scan), run, *keys).partials,
                  on_portion);
    return keys;
  };
  return {.scan = FileScanner(prepared, run),
          .scan_portions = scan_portions,
          .has_absolute_paths = true};
}

}  // namespace

std::shared_ptr<Source> FrameSource(const Suite& suite, const arrow::Schema& schema) {
  RequireChecks(suite);
  return UnreadSource(SchemaFromArrow(schema.fields()));
}

Scanner FileScanner(const PreparedRun& prepared, RunRemotely run) {
  return [&prepared, run = std::move(run)](const ScanRequest& request) {
    RemoteScan scan = ScanFor(prepared, request);
    for (Shard& shard : ShardsOf(*prepared.source))
      scan.shards.push_back(BytesOf(RemoteShard{std::move(shard)}));
    scan.tasks = std::ssize(scan.shards);
    return ScanRemotely(request, scan, run);
  };
}

Scanner FrameScanner(const PreparedRun& prepared, RunRemotely run) {
  return [&prepared, run = std::move(run)](const ScanRequest& request) {
    return ScanRemotely(request, ScanFor(prepared, request), run);
  };
}

Report RunOnFiles(const Suite& suite, const Data& files, const RunRemotely& run,
                  const RunOptions& options, Keeper* keeper) {
  const PlanSettings settings(options);
  const PreparedRun prepared(
      suite, keeper ? keeper->Open(suite, files, settings) : OpenFor(suite, files, settings),
      settings);
  return keeper ? keeper->Run(suite, prepared, options, FileEngine(prepared, run))
                : Run(suite, prepared, options, FileScanner(prepared, run));
}

Report RunOnFrame(const Suite& suite, const arrow::Schema& schema, const RunRemotely& run,
                  const RunOptions& options, Keeper* keeper) {
  const PreparedRun prepared(suite, FrameSource(suite, schema), options);
  // State is kept only as the library's own tasks compute it.
  const auto by_tasks = [&](RemoteScan scan) {
    scan.spark_aggregates.clear();
    return run(scan);
  };
  Report report =
      keeper ? keeper->Run(suite, prepared, options, {.scan = FrameScanner(prepared, by_tasks)})
             : Run(suite, prepared, options, FrameScanner(prepared, run));
  report.scans += std::ssize(prepared.classic);
  return report;
}

RemoteScan PlanFrame(const Suite& suite, const arrow::Schema& schema, const RunOptions& options) {
  const PreparedRun prepared(suite, FrameSource(suite, schema), options);
  return ScanFor(prepared, {prepared.planner.plan(), {}, &prepared.planner});
}

std::vector<std::string> ListedSparkCases() { return {SparkCases().begin(), SparkCases().end()}; }

}  // namespace parshall::internal
