#include "parshall/remote/profile.h"

#include <arrow/type.h>

#include "parshall/aggregate/buffer_bytes.h"
#include "parshall/profile/plan.h"
#include "parshall/run/task.h"
#include "parshall/source/files/file_source.h"
#include "parshall/types/schema_bytes.h"

namespace parshall::internal {
namespace {

Partial TotalOf(const ProfilePlan& plan, const RemoteResult& result) {
  Partial total(plan.scan());
  for (const std::string& partial : result.partials) {
    total.Merge(Partial::Deserialize(plan.scan(), partial));
  }
  return total;
}

}  // namespace

Profile ProfileOnFiles(const Data& files, const RunRemotely& run, const RunOptions& options) {
  const std::shared_ptr<const Source> source = OpenForProfile(files, options);
  const ProfilePlan plan(source->schema());
  RemoteScan scan{.plan = SchemaToBytes(plan.schema())};
  for (const Shard& shard : ShardsOf(*source)) WriteBytes(shard, scan.shards.emplace_back());
  const RemoteResult result = run(scan);
  if (result.partials.size() != scan.shards.size()) {
    throw Error(ErrorKind::kInternal, "the tasks did not each report once");
  }
  return plan.Finish(TotalOf(plan, result), source->notes());
}

Profile ProfileOnFrame(const arrow::Schema& schema, const RunRemotely& run) {
  const ProfilePlan plan(SchemaFromArrow(schema.fields()));
  return plan.Finish(TotalOf(plan, run({.plan = SchemaToBytes(plan.schema())})), {});
}

struct ProfileTask::State {
  explicit State(Schema schema) : plan(std::move(schema)) {}

  ProfilePlan plan;
  Remainder everything = AllRemains(plan.scan());
  Evaluator evaluator{plan.scan().pool()};
  Partial total{plan.scan()};
};

ProfileTask::ProfileTask(std::string_view plan)
    : state_(std::make_shared<State>(SchemaFromBytes(plan))) {}

void ProfileTask::AddShard(std::string_view shard) {
  const auto files = Read<Shard>(shard);
  const std::shared_ptr<Source> source = OpenShard(files, state_->plan.schema());
  for (int64_t i = 0; i < files.partitions; ++i) {
    PartitionTask task(state_->plan.scan(), *source, files.first_partition + i);
    task.Work([](const Batch&) { return true; });
    state_->total.Merge(task.Finish());
  }
}

void ProfileTask::AddRows(const Arrays& columns, int64_t rows) {
  if (columns.size() < state_->everything.columns.size()) {
    throw Error(ErrorKind::kInternal, "a task was not given the columns of its profile");
  }
  ReduceBatch(state_->plan.scan(), state_->everything, {.rows = rows, .columns = columns}, {},
              state_->evaluator, state_->total);
}

std::string ProfileTask::Take() const { return state_->total.Serialize(); }

}  // namespace parshall::internal
