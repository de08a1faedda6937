#include "parshall/remote/split.h"

#include <arrow/array/data.h>
#include <arrow/buffer.h>
#include <arrow/record_batch.h>
#include <arrow/type.h>

#include <deque>

#include "parshall/aggregate/group/spill_file.h"
#include "parshall/quarantine/fitness.h"
#include "parshall/quarantine/quarantine.h"
#include "parshall/remote/recipe.h"
#include "parshall/remote/scanners.h"
#include "parshall/run/scheduler.h"
#include "parshall/run/task.h"
#include "parshall/source/files/file_source.h"
#include "parshall/types/schema_bytes.h"

namespace parshall::internal {
namespace {

struct Orders {
  int64_t now = 0;
  std::string schema;
  std::map<std::string, std::string> references;
  RowShape shape;
  Routing routing;
  Destinations destinations;
};

/// Of one attempt at one shard. Only the files of the attempts that Spark keeps are published.
struct Outcome {
  std::string partial;
  RowTally tally;
  PartFiles files;
};

std::string OrdersFor(const Suite& suite, const PreparedRun& run, const Routing& routing,
                      const Destinations& destinations = {}) {
  Orders orders{.now = run.now,
                .schema = SchemaToBytes(run.source->schema()),
                .shape = RowShape::Of(*run.source, suite),
                .routing = routing,
                .destinations = destinations};
  for (const auto& [name, schema] : ReferenceSchemas(run.planner)) {
    orders.references[name] = SchemaToBytes(schema);
  }
  return BytesOf(orders);
}

PlanSettings SettingsOf(const Orders& orders) {
  std::map<std::string, Schema> references;
  for (const auto& [name, bytes] : orders.references) references[name] = SchemaFromBytes(bytes);
  return ReplanSettings(orders.now, std::move(references));
}

/// `files` gets those of the latest pass.
RoutingEngine FileRoutingEngine(const Suite& suite, const PreparedRun& run, const RunRemotely& scan,
                                const RouteRemotely& route,
                                std::function<Destinations()> destinations, PartFiles* files) {
  const auto pass_over = [&suite, &run, &route, destinations = std::move(destinations), files](
                             const ScanRequest* request, const Routing& routing) {
    RoutingEngine::Pass pass;
    *files = {};
    const RunRemotely routed = [&](const RemoteScan& remote) {
      RemoteResult result = route(remote, OrdersFor(suite, run, routing, destinations()));
      if (result.partials.size() != remote.shards.size()) {
        throw Error(ErrorKind::kInternal, "not every task's rows were reported once");
      }
      for (std::string& partial : result.partials) {
        std::string_view bytes = partial;
        auto outcome = Read<Outcome>(bytes);
        partial = std::move(outcome.partial);
        pass.tally.Add(outcome.tally);
        for (size_t side = 0; side < files->size(); ++side) {
          std::ranges::move(outcome.files[side], std::back_inserter((*files)[side]));
        }
      }
      return result;
    };
    if (request != nullptr) {
      pass.scan = FileScanner(run, routed)(*request);
    } else {
      RemoteScan rows_alone;
      for (const Shard& shard : ShardsOf(*run.source)) rows_alone.shards.push_back(BytesOf(shard));
      routed(rows_alone);
    }
    return pass;
  };
  return {.scan = FileScanner(run, scan), .route = pass_over};
}

RemoteParts PartsOf(const Routed& routed, const Suite& suite, const PreparedRun& run) {
  return {.report = routed.report,
          .doubt = routed.doubt,
          .marked_names = MarkedNames(run.source->schema()),
          .passed_columns = RowShape::Of(*run.source, suite).passed_columns};
}

ArrayPtr MarksColumn(const Marks& marks, const RowMarker& marker) {
  const int64_t rows = marks.passed.size();
  std::vector<Placement> placements(rows, Placement::kOutside);
  marks.passed.ForEach([&](int64_t row) {
    placements[row] = marks.warned[row] ? Placement::kWarned : Placement::kClean;
  });
  marks.failed.ForEach([&](int64_t row) { placements[row] = Placement::kFailed; });
  const Arrays fields = {
      arrow::ArrayData::Make(arrow::int8(), rows,
                             {nullptr, arrow::Buffer::FromVector(std::move(placements))}),
      marker.IdsOf(marks, Bits(rows, true))};
  return arrow::ArrayData::Make(
      arrow::struct_({{"placement", fields[0]->type}, {"ids", fields[1]->type}}), rows, {nullptr},
      fields);
}

/// On disk, as a shard may be a whole text file of any size.
class KeepingSink final : public RowSink {
 public:
  explicit KeepingSink(const RowShape& shape) : columns_(shape, PartColumns::Kind::kAll) {}

  std::function<void()> Take(const Batch& batch, const Marks& marks,
                             const RowMarker& marker) override {
    const BatchPtr rows = columns_.Select(batch, Bits(batch.rows, true));
    arrow::FieldVector fields = rows->schema()->fields();
    Arrays columns = rows->column_data();
    fields.push_back(arrow::field("marks", columns.emplace_back(MarksColumn(marks, marker))->type));
    return [this, marked = arrow::RecordBatch::Make(arrow::schema(fields), batch.rows, columns)] {
      kept_.push_back(file_.Write(*marked));
    };
  }

  std::vector<int> columns() const override { return columns_.places(); }

  BatchPtr Next() {
    if (kept_.empty()) return nullptr;
    BatchPtr batch = file_.Read(kept_.front());
    kept_.pop_front();
    return batch;
  }

 private:
  PartColumns columns_;
  SpillFile file_{""};
  std::deque<SpillFile::Extent> kept_;
};

}  // namespace

Report QuarantineOnFiles(const Suite& suite, const Data& files, const QuarantinePaths& paths,
                         const RunRemotely& run, const RouteRemotely& route,
                         const RunOptions& options) {
  RequireWritable(paths, files, options);
  const PlanSettings settings = SplitSettings(options);
  const PreparedRun prepared(suite, OpenToSplit(suite, files, settings, WritesOnlyJsonLines(paths)),
                             settings);
  Outputs outputs(paths, *prepared.source, suite, /*threads=*/true, PollFor(options));
  PartFiles written;
  RoutingEngine engine = FileRoutingEngine(
      suite, prepared, run, route, [&] { return outputs.ForWorkers(); }, &written);
  engine.wanted = [&](const Report& report) { return outputs.Gate(report); };
  Routed routed = RunAndRoute(suite, prepared, options, engine);
  return outputs.Publish(std::move(routed), outputs.Joined(written, PollFor(options)));
}

RemoteParts SplitOnFiles(const Suite& suite, const Data& files, const RunRemotely& run,
                         const RouteRemotely& route, const RunOptions& options) {
  const PlanSettings settings = SplitSettings(options);
  const PreparedRun prepared(suite, OpenToSplit(suite, files, settings, /*as_json_lines=*/false),
                             settings);
  RequireNamesOnce(prepared.source->schema());
  RequireFaithfulColumns(*prepared.source, /*in_memory=*/false);
  RequireFewKeys(*prepared.source, prepared.source->schema().size());
  PartFiles none;
  const RoutingEngine engine =
      FileRoutingEngine(suite, prepared, run, route, [] { return Destinations(); }, &none);
  return PartsOf(RunAndRoute(suite, prepared, options, engine), suite, prepared);
}

RemoteParts SplitOnFrame(const Suite& suite, const arrow::Schema& schema, const RunRemotely& run,
                         const RunOptions& options) {
  const PreparedRun prepared(suite, FrameSource(suite, schema), SplitSettings(options));
  RequireNamesOnce(prepared.source->schema());
  Routed routed = RunAndRoute(suite, prepared, options, {.scan = FrameScanner(prepared, run)});
  routed.report.scans += std::ssize(prepared.classic) + (routed.keyed ? 1 : 0);
  // A check that no row broke need not send its columns to the Python workers.
  std::erase_if(routed.routing.tests, [&](const Routing::Test& test) {
    const auto& counts = routed.report.checks[test.check].rows;
    return counts && counts->failed == 0;
  });
  RemoteParts parts = PartsOf(routed, suite, prepared);
  if (routed.routing != Routing()) parts.orders = OrdersFor(suite, prepared, routed.routing);
  return parts;
}

struct RemoteRouter::State {
  State(Suite checks, const Orders& orders)
      : suite(std::move(checks)),
        schema(SchemaFromBytes(orders.schema)),
        marker(suite, schema, SettingsOf(orders), orders.routing),
        shape(orders.shape),
        destinations(orders.destinations) {}

  Suite suite;
  Schema schema;
  RowMarker marker;
  RowShape shape;
  Destinations destinations;
  Outcome outcome;
  std::optional<KeepingSink> kept;
};

RemoteRouter::RemoteRouter(Suite suite, std::string_view orders)
    : state_(std::make_unique<State>(std::move(suite), Read<Orders>(orders))) {}

RemoteRouter::~RemoteRouter() = default;

const std::vector<int>& RemoteRouter::columns() const { return state_->marker.columns(); }

std::shared_ptr<arrow::Schema> RemoteRouter::unchanged() const {
  return PartColumns(state_->shape, PartColumns::Kind::kAll).schema();
}

ArrayPtr RemoteRouter::Mark(const Arrays& columns, int64_t rows) const {
  const RowMarker& marker = state_->marker;
  Arrays all(state_->schema.size());
  for (size_t i = 0; i < marker.columns().size(); ++i) all[marker.columns()[i]] = columns.at(i);
  return MarksColumn(marker.Mark(all, rows), marker);
}

void RemoteRouter::Route(std::string_view shard_bytes, RemoteTask* task) {
  State& state = *state_;
  const auto shard = Read<Shard>(shard_bytes);
  std::optional<FileSink> files;
  RowSink* sink = nullptr;
  if (state.destinations[kFailedSide] || state.destinations[kPassedSide]) {
    sink = &files.emplace(state.destinations, state.shape, /*threads=*/false);
  } else {
    sink = &state.kept.emplace(state.shape);
  }
  const auto source = FeedingSink(OpenShard(shard, state.schema), state.marker, *sink,
                                  &state.outcome.tally, shard.first_partition);
  if (task != nullptr) {
    task->AddPartitions(*source, shard.first_partition, shard.partitions);
  } else {
    const ScanPlan nothing(0);
    for (int64_t i = 0; i < shard.partitions; ++i) {
      PartitionTask(nothing, *source, shard.first_partition + i).Work([](const Batch&) {
        return true;
      });
    }
  }
  if (files) state.outcome.files = files->Close();
}

std::string RemoteRouter::Finish(RemoteTask* task) {
  if (task != nullptr) state_->outcome.partial = task->Take();
  return BytesOf(std::exchange(state_->outcome, {}));
}

BatchPtr RemoteRouter::NextKept() { return state_->kept ? state_->kept->Next() : nullptr; }

}  // namespace parshall::internal
