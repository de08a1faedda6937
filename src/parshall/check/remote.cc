#include "parshall/check/remote.h"

#include <arrow/type.h>

#include <set>

#include "parshall/aggregate/buffer_bytes.h"
#include "parshall/check/prepared_run.h"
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

  int64_t now = 0;
  std::string schema;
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
  PlanRecipe recipe{.now = run.now, .schema = SchemaToBytes(run.source->schema())};
  for (const auto& [check, widenings] : request.again) {
    for (const auto& [text, type] : widenings) {
      recipe.widenings[check][text] = {type.kind, type.precision, type.scale};
    }
  }
  RemoteScan scan{.plan = BytesOf(recipe), .columns = AllRemains(request.plan).columns};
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

std::shared_ptr<Source> SourceOf(const Suite& suite, const arrow::Schema& schema) {
  RequireChecks(suite);
  return std::make_shared<SchemaSource>(SchemaFromArrow(schema.fields()));
}

}  // namespace

Report RunOnFiles(const Suite& suite, const Data& files, const RunRemotely& run,
                  const RunOptions& options) {
  const PreparedRun prepared(suite, OpenFor(suite, files, options), NowOf(options));
  return Run(suite, prepared, options, [&](const ScanRequest& request) {
    RemoteScan scan = ScanFor(prepared, request);
    for (const Shard& shard : ShardsOf(*prepared.source)) scan.shards.push_back(BytesOf(shard));
    return ScanResult{TotalOf(request.plan, run(scan), std::ssize(scan.shards))};
  });
}

Report RunOnFrame(const Suite& suite, const arrow::Schema& schema, const RunRemotely& run,
                  const RunOptions& options) {
  const PreparedRun prepared(suite, SourceOf(suite, schema), NowOf(options));
  Report report = Run(suite, prepared, options, [&](const ScanRequest& request) {
    const RemoteResult result = run(ScanFor(prepared, request));
    return ScanResult{TotalOf(request.plan, result, std::ssize(result.partials)), result.scans};
  });
  report.scans += std::ssize(prepared.classic);
  return report;
}

RemoteScan PlanFrame(const Suite& suite, const arrow::Schema& schema, int64_t now) {
  const PreparedRun prepared(suite, SourceOf(suite, schema), now);
  return ScanFor(prepared, {prepared.planner.plan(), {}});
}

struct RemoteTask::State {
  State(Suite checks, const PlanRecipe& recipe)
      : suite(std::move(checks)),
        run(suite, std::make_shared<SchemaSource>(SchemaFromBytes(recipe.schema)), recipe.now),
        second(run.source->schema(), suite.aggregators(), recipe.now),
        plan(recipe.widenings.empty() ? run.planner.plan() : second.plan()) {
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
  const ScanPlan& plan;
  Remainder everything;
  std::optional<Evaluator> evaluator;
  std::optional<Partial> total;
};

RemoteTask::RemoteTask(Suite suite, std::string_view plan)
    : state_(std::make_unique<State>(std::move(suite), Read<PlanRecipe>(plan))) {}

RemoteTask::~RemoteTask() = default;

void RemoteTask::AddShard(std::string_view bytes) {
  const auto shard = Read<Shard>(bytes);
  const std::shared_ptr<Source> source = OpenShard(shard, state_->run.source->schema());
  for (int64_t i = 0; i < shard.partitions; ++i) {
    PartitionTask task(state_->plan, *source, shard.first_partition + i);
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

std::string RemoteTask::Take() {
  std::string bytes = state_->total->Serialize();
  state_->total.emplace(state_->plan);
  return bytes;
}

}  // namespace parshall::internal
