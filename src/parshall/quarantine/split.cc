#include "parshall/split/split.h"

#include <arrow/table.h>

#include "parshall/base/arrow_status.h"
#include "parshall/quarantine/fitness.h"
#include "parshall/quarantine/local_engine.h"
#include "parshall/quarantine/part_columns.h"
#include "parshall/quarantine/quarantine.h"
#include "parshall/quarantine/replayed.h"
#include "parshall/run/scheduler.h"

namespace parshall {
namespace {

class TableSink final : public RowSink {
 public:
  explicit TableSink(const RowShape& shape)
      : plain_(shape, PartColumns::Kind::kPassed), marked_(shape, PartColumns::Kind::kMarked) {}

  std::function<void()> Take(const Batch& batch, const Marks& marks,
                             const RowMarker& marker) override {
    const auto marked = [&](const Bits& rows) {
      return rows.Any() ? marked_.Select(batch, rows, marker.IdsOf(marks, rows)) : nullptr;
    };
    return [this, passed = marks.passed.Any() ? plain_.Select(batch, marks.passed) : nullptr,
            failed = marked(marks.failed), warned = marked(marks.warned)] {
      if (passed) passed_.push_back(passed);
      if (failed) failed_.push_back(failed);
      if (warned) warned_.push_back(warned);
    };
  }

  std::vector<int> columns() const override { return marked_.places(); }

  Parts Finish(Routed routed) const {
    const auto table = [](const PartColumns& columns, const arrow::RecordBatchVector& batches) {
      return Unwrap(arrow::Table::FromRecordBatches(columns.schema(), batches));
    };
    return {.report = std::move(routed.report),
            .passed = routed.doubt.empty() ? table(plain_, passed_) : nullptr,
            .failed = table(marked_, failed_),
            .warned = table(marked_, warned_),
            .doubt = routed.doubt};
  }

 private:
  PartColumns plain_;
  PartColumns marked_;
  arrow::RecordBatchVector passed_;
  arrow::RecordBatchVector failed_;
  arrow::RecordBatchVector warned_;
};

/// Files are checked to be unchanged whenever they are read. A stream may give other rows each
/// time. Without `paths` the parts stay in memory.
PreparedRun PrepareSplit(const Suite& suite, const Data& data, const RunOptions& options,
                         const QuarantinePaths* paths) {
  const PlanSettings settings = SplitSettings(options);
  std::shared_ptr<const Source> source =
      OpenToSplit(suite, data, settings, paths != nullptr && WritesOnlyJsonLines(*paths));
  if (data.opener().is_stream()) {
    source = Remembered(source,
                        paths == nullptr ? std::nullopt : std::optional(options.spill_directory));
  }
  return {suite, source, settings};
}

}  // namespace

Parts Split(const Suite& suite, const Data& data, const RunOptions& options) {
  const PreparedRun run = PrepareSplit(suite, data, options, /*paths=*/nullptr);
  RequireNamesOnce(run.source->schema());
  RequireFaithfulColumns(*run.source, /*in_memory=*/true);
  RequireFewKeys(*run.source, run.source->schema().size());
  std::optional<TableSink> sink;
  const auto start = [&]() -> RowSink& { return sink.emplace(RowShape::Of(*run.source, suite)); };
  Routed routed = RunAndRoute(suite, run, options, LocalRoutingEngine(suite, run, options, start));
  return sink->Finish(std::move(routed));
}

Report Quarantine(const Suite& suite, const Data& data, const QuarantinePaths& paths,
                  const RunOptions& options) {
  RequireWritable(paths, data, options);
  const PreparedRun run = PrepareSplit(suite, data, options, &paths);
  const bool threads = ThreadsFor(options.threads) > 1;
  Outputs outputs(paths, *run.source, suite, threads, PollFor(options));
  std::optional<FileSink> sink;
  RoutingEngine engine = LocalRoutingEngine(suite, run, options, [&]() -> RowSink& {
    return sink.emplace(outputs.destinations(), outputs.shape(), threads);
  });
  engine.wanted = [&](const Report& report) { return outputs.Gate(report); };
  Routed routed = RunAndRoute(suite, run, options, engine);
  return outputs.Publish(std::move(routed), sink ? sink->Close() : PartFiles());
}

}  // namespace parshall
