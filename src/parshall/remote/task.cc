// A worker's side of a scan that another scheduler runs.

#include "parshall/run/task.h"

#include <algorithm>

#include "parshall/base/memory.h"
#include "parshall/check/keys/shuffle.h"
#include "parshall/check/plan/prepared_run.h"
#include "parshall/remote/portions.h"
#include "parshall/remote/recipe.h"
#include "parshall/remote/remote.h"
#include "parshall/source/files/file_source.h"
#include "parshall/source/unread_source.h"
#include "parshall/types/schema_bytes.h"

namespace parshall::internal {
namespace {

PlanSettings SettingsOf(const PlanRecipe& recipe) {
  // Many workers share a machine.
  constexpr int64_t kUsualMemory = 512 << 20;
  const PlanRecipe::Settings& given = recipe.settings;
  PlanSettings settings(RunOptions{
      .threads = 1,
      .now = Timestamp{given.now},
      .samples = given.samples,
      .memory_limit = given.memory_limit > 0 ? given.memory_limit
                                             : std::min(kUsualMemory, DefaultMemoryLimit()),
      .spill_directory = given.spill_directory});
  settings.keep_failing_keys = given.keep_failing_keys;
  settings.open_reference = [schemas = recipe.reference_schemas](const std::string& name) {
    if (!schemas.contains(name)) TypeError("the driver could not open the table");
    return UnreadSource(SchemaFromBytes(schemas.at(name)));
  };
  return settings;
}

}  // namespace

struct RemoteTask::State {
  State(Suite checks, const PlanRecipe& recipe)
      : suite(std::move(checks)),
        run(suite, UnreadSource(SchemaFromBytes(recipe.schema)), SettingsOf(recipe)),
        second(run.source->schema(), suite, run.planner.settings()),
        planner(recipe.widenings.empty() ? run.planner : second),
        plan(planner.plan()) {
    for (const auto& [check, numbers] : recipe.widenings) {
      Widenings widenings;
      for (const auto& [text, number] : numbers) {
        widenings[text] = Type::Decimal(number.precision, number.scale);
        widenings[text].kind = number.kind;
      }
      second.Plan(CheckAt(suite, check), widenings);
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
