#include "parshall/check/remote.h"

#include <arrow/type.h>

#include <set>

#include "parshall/aggregate/buffer_bytes.h"
#include "parshall/check/keeper.h"
#include "parshall/check/key_shuffle.h"
#include "parshall/check/remote_portions.h"
#include "parshall/check/remote_scanners.h"
#include "parshall/run/ledger.h"
#include "parshall/run/spark_query.h"
#include "parshall/run/task.h"
#include "parshall/source/file_source.h"

namespace parshall::internal {
namespace {

/// What a worker needs, beside the suite, to make the driver's plan.
struct PlanRecipe {
  struct Number {
    Kind kind;
    int precision;
    int scale;
  };

  struct Settings {
    int64_t now = 0;
    int samples = 0;
    int64_t memory_limit = 0;
    std::string spill_directory;
    bool keep_failing_keys = false;
  };

  Settings settings;
  std::string schema;
  std::map<std::string, std::string> reference_schemas;
  /// If there are any, it is a second scan, of these checks alone.
  std::map<size_t, std::map<uint64_t, Number>> widenings;
};

template <class T>
std::string BytesOf(const T& value) {
  std::string bytes;
  WriteBytes(value, bytes);
  return bytes;
}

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

/// A frame that lies elsewhere.
class SchemaSource final : public Source {
 public:
  explicit SchemaSource(Schema schema) : schema_(std::move(schema)) {}

  const Schema& schema() const override { return schema_; }
  ArrowTypePtr arrow_type(int column) const override { return schema_[column].type.stored; }
  int64_t partitions() const override { return 1; }
  std::string Describe() const override { return "a frame"; }
  std::unique_ptr<PartitionReader> Open(int64_t, const std::vector<int>&) const override {
    throw Error(ErrorKind::kSuite, "this frame's rows cannot be read here");
  }

 private:
  Schema schema_;
};

PlanSettings SettingsOf(const PlanRecipe& recipe) {
  // Many workers share a machine.
  constexpr int64_t kUsualMemory = 512 << 20;
  const PlanRecipe::Settings& given = recipe.settings;
  PlanSettings settings(
      RunOptions{.threads = 1,
                 .now = Timestamp{given.now},
                 .samples = given.samples,
                 .memory_limit = given.memory_limit > 0 ? given.memory_limit : kUsualMemory,
                 .spill_directory = given.spill_directory});
  settings.keep_failing_keys = given.keep_failing_keys;
  settings.open_reference = [schemas = recipe.reference_schemas](const std::string& name) {
    if (!schemas.contains(name)) TypeError("the driver could not open the table");
    return std::make_shared<SchemaSource>(SchemaFromBytes(schemas.at(name)));
  };
  return settings;
}

}  // namespace

std::shared_ptr<Source> UnreadSource(Schema schema) {
  return std::make_shared<SchemaSource>(std::move(schema));
}

std::shared_ptr<Source> FrameSource(const Suite& suite, const arrow::Schema& schema) {
  RequireChecks(suite);
  return std::make_shared<SchemaSource>(SchemaFromArrow(schema.fields()));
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
  const PreparedRun prepared(
      suite, keeper ? keeper->Open(suite, files, options) : OpenFor(suite, files, options),
      options);
  return keeper ? keeper->Run(suite, prepared, options, FileEngine(prepared, run))
                : Run(suite, prepared, options, FileScanner(prepared, run));
}

Report RunOnFrame(const Suite& suite, const arrow::Schema& schema, const RunRemotely& run,
                  const RunOptions& options, Keeper* keeper) {
  const PreparedRun prepared(suite, FrameSource(suite, schema), options);
  // Spark's own aggregates give a distinct estimate that cannot be merged later.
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

struct RemoteTask::State {
  State(Suite checks, const PlanRecipe& recipe)
      : suite(std::move(checks)),
        run(suite, std::make_shared<SchemaSource>(SchemaFromBytes(recipe.schema)),
            SettingsOf(recipe)),
        second(run.source->schema(), suite, run.planner.settings()),
        planner(recipe.widenings.empty() ? run.planner : second),
        plan(planner.plan()) {
    for (const auto& [check, numbers] : recipe.widenings) {
      Widenings widenings;
      for (const auto& [text, number] : numbers) {
        widenings[text] = Type::Decimal(number.precision, number.scale);
        widenings[text].kind = number.kind;
      }
      second.Plan(*suite.entries().at(check).check, widenings);
    }
    everything = AllRemains(plan);
    evaluator.emplace(plan.pool());
    total.emplace(plan);
  }

  Suite suite;
  PreparedRun run;
  Planner second;
  const Planner& planner;
  const ScanPlan& plan;
  Remainder everything;
  std::optional<Evaluator> evaluator;
  std::optional<Partial> total;
  std::optional<KeyParcels> parcels;
  /// The measures that the latest shard is read for, unless that is all.
  std::optional<std::vector<size_t>> only;
};

RemoteTask::RemoteTask(Suite suite, std::string_view plan)
    : state_(std::make_unique<State>(std::move(suite), Read<PlanRecipe>(plan))) {}

RemoteTask::~RemoteTask() = default;

void RemoteTask::AddShard(std::string_view bytes) {
  auto [shard, measures] = Read<RemoteShard>(bytes);
  state_->only = std::move(measures);
  AddPartitions(*OpenShard(shard, state_->run.source->schema()), shard.first_partition,
                shard.partitions);
}

void RemoteTask::AddPartitions(const Source& source, int64_t first, int64_t count) {
  for (int64_t partition = first; partition < first + count; ++partition) {
    PartitionTask task(state_->plan, source, partition);
    if (state_->only) task.Restrict(*state_->only);
    task.Work([](const Batch&) { return true; });
    state_->total->Merge(task.Finish());
  }
}

void RemoteTask::AddRows(const Arrays& columns, int64_t rows) {
  if (columns.size() < state_->everything.columns.size()) {
    throw Error(ErrorKind::kInternal, "a task was not given the columns of its plan");
  }
  const Batch batch{.rows = rows, .columns = columns, .first_row = state_->total->rows};
  ReduceBatch(state_->plan, state_->everything, batch, {}, *state_->evaluator, *state_->total);
}

void RemoteTask::AddPartial(std::string_view partial) {
  state_->total->Merge(Partial::Deserialize(state_->plan, partial));
}

void RemoteTask::AddReference(const std::string& table, const Arrays& columns, int64_t rows) {
  const ReferencePlan& reference = state_->planner.references().at(table);
  Evaluator evaluator(reference.plan.pool());
  Partial scanned(reference.plan);
  ReduceBatch(reference.plan, AllRemains(reference.plan), {.rows = rows, .columns = columns}, {},
              evaluator, scanned);
  reference.Deliver(scanned, *state_->total);
}

std::optional<std::pair<int, std::string>> RemoteTask::NextParcel() {
  if (!state_->parcels) state_->parcels.emplace(state_->plan, *state_->total);
  return state_->parcels->Next();
}

void RemoteTask::AddParcel(std::string_view parcel) { parshall::AddParcel(parcel, *state_->total); }

void RemoteTask::CountKeys() { state_->planner.CountKeys(*state_->total); }

std::string RemoteTask::Take() {
  state_->parcels.reset();
  std::string bytes = state_->total->Serialize();
  state_->total.emplace(state_->plan);
  return bytes;
}

}  // namespace parshall::internal
