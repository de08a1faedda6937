#include "parshall/frame/frame.h"

#include <arrow/record_batch.h>
#include <arrow/table.h>
#include <arrow/type.h>

#include <algorithm>

#include "parshall/base/arrow_status.h"
#include "parshall/frame/accumulator_rule.h"
#include "parshall/frame/plan_builder.h"
#include "parshall/frame/results.h"
#include "parshall/frame/steps/steps.h"
#include "parshall/frame/write_parquet.h"
#include "parshall/source/opener.h"
#include "parshall/types/arrow_vector.h"
#include "parshall/types/to_arrow.h"

namespace parshall {
namespace {

arrow::FieldVector DeclaredFields(const std::shared_ptr<arrow::Schema>& schema) {
  if (!schema) TypeError("the function's result needs a schema");
  arrow::FieldVector fields;
  for (const auto& field : schema->fields()) {
    fields.push_back(arrow::field(field->name(), Workable(field->type())));
  }
  return fields;
}

class CountSink final : public BatchSink {
 public:
  explicit CountSink(int64_t& total) : total_(total) {}
  void Consume(FrameBatch batch, int /*worker*/) override { rows_ += batch.rows; }
  void Commit() override { total_ += rows_; }

 private:
  int64_t& total_;
  std::atomic<int64_t> rows_ = 0;
};

/// A frame's rows. It names the files behind them, so that a quarantine never replaces those.
class FrameOpener final : public Opener {
 public:
  FrameOpener(Data rows, std::vector<std::string> paths)
      : rows_(std::move(rows)), paths_(std::move(paths)) {}

  std::shared_ptr<Source> Open(const OpenRequest& request) const override {
    return rows_.opener().Open(request);
  }
  std::vector<std::string> paths() const override { return paths_; }
  bool is_stream() const override { return true; }

 private:
  Data rows_;
  std::vector<std::string> paths_;
};

}  // namespace

Frame::Frame(std::shared_ptr<SessionState> session, Plan plan)
    : session_(std::move(session)), plan_(std::make_shared<const Plan>(std::move(plan))) {
  // Each step pulls from the one before it, so this bounds the stack.
  constexpr size_t kLongestPlan = 2000;
  if (plan_->steps.size() > kLongestPlan) {
    TypeError("the frame has over 2,000 steps; add many columns with one select");
  }
}

std::shared_ptr<arrow::Schema> Frame::schema() const { return arrow::schema(plan_->fields); }

Frame Frame::Select(const std::vector<Column>& columns) const {
  PlanBuilder builder(*plan_, *session_->Registered());
  const Terms terms = builder.Resolve(builder.Parse(columns));
  if (std::ranges::any_of(terms, [&](const Term& term) { return builder.HasAggregate(term); })) {
    builder.Aggregate({}, terms);
  } else {
    builder.Project(terms);
  }
  return {session_, std::move(builder).Finish()};
}

Frame Frame::WithColumn(const std::string& name, const Column& column) const {
  PlanBuilder builder(*plan_, *session_->Registered());
  Term added = builder.ResolveOne(builder.Parse({column})[0]);
  added.name = name;
  added.has_alias = true;
  Terms terms = builder.Resolve(builder.Parse({"*"}));
  const std::optional<int> replaced = FindField(SchemaFromArrow(plan_->fields), name);
  (replaced ? terms[*replaced] : terms.emplace_back()) = std::move(added);
  builder.Project(std::move(terms));
  return {session_, std::move(builder).Finish()};
}

Frame Frame::Filter(const Column& condition) const {
  PlanBuilder builder(*plan_, *session_->Registered());
  builder.Filter(builder.ResolveOne(builder.Parse({condition})[0]));
  return {session_, std::move(builder).Finish()};
}

Frame Frame::Limit(int64_t rows) const {
  PlanBuilder builder(*plan_, {});
  builder.Limit(rows);
  return {session_, std::move(builder).Finish()};
}

GroupedFrame Frame::GroupBy(std::vector<Column> keys) const { return {*this, std::move(keys)}; }

Frame Frame::Agg(const std::vector<Column>& aggregates) const {
  return GroupBy({}).Agg(aggregates);
}

Frame Frame::Observe(const Observation& observation, const std::vector<Column>& aggregates) const {
  if (aggregates.empty()) TypeError("an observation needs an aggregate");
  PlanBuilder builder(*plan_, *session_->Registered());
  builder.Observe(observation.state_, builder.Resolve(builder.Parse(aggregates)));
  return {session_, std::move(builder).Finish()};
}

Frame Frame::MapInArrow(PartitionFunction function,
                        const std::shared_ptr<arrow::Schema>& schema) const {
  Plan plan{.steps = plan_->steps, .fields = DeclaredFields(schema)};
  plan.steps.push_back(MapStep(std::move(function), plan_->fields, plan.fields));
  return {session_, std::move(plan)};
}

int64_t Frame::Count() const {
  Action action(session_, *plan_);
  int64_t rows = 0;
  action.Drain(action.Start({}), [&](int64_t) { return std::make_unique<CountSink>(rows); });
  action.Succeed();
  return rows;
}

std::shared_ptr<arrow::Table> Frame::ToTable() const {
  Results results(session_, *plan_);
  arrow::RecordBatchVector batches;
  while (BatchPtr batch = results.Next()) batches.push_back(std::move(batch));
  std::shared_ptr<arrow::Table> table =
      Unwrap(arrow::Table::FromRecordBatches(results.schema(), batches));
  results.action().Succeed();
  return table;
}

std::shared_ptr<arrow::RecordBatchReader> Frame::ToStream() const {
  return StreamOf(session_, *plan_);
}

Data Frame::ToData() const {
  Data rows = Data::FromStreams([frame = *this] { return frame.ToStream(); });
  return Data(std::make_shared<FrameOpener>(std::move(rows), PathsRead(*plan_)));
}

void Frame::WriteParquet(const std::string& path, WriteMode mode) const {
  Results results(session_, *plan_);
  parshall::WriteParquet(results, PathsRead(*plan_), path, mode);
}

std::string Frame::Explain() const { return ObserveAccumulators(*plan_).plan.Describe(); }

Frame GroupedFrame::Agg(const std::vector<Column>& aggregates) const {
  if (keys_.empty() && aggregates.empty()) TypeError("agg needs an aggregate");
  PlanBuilder builder(*frame_.plan_, *frame_.session_->Registered());
  const Terms keys = builder.Resolve(builder.Parse(keys_));
  Terms columns = keys;
  std::ranges::move(builder.Resolve(builder.Parse(aggregates)), std::back_inserter(columns));
  builder.Aggregate(keys, std::move(columns));
  return {frame_.session_, std::move(builder).Finish()};
}

Frame GroupedFrame::ApplyInArrow(GroupFunction function,
                                 const std::shared_ptr<arrow::Schema>& schema) const {
  PlanBuilder builder(*frame_.plan_, *frame_.session_->Registered());
  builder.Apply(builder.Resolve(builder.Parse(keys_)), std::move(function), DeclaredFields(schema));
  return {frame_.session_, std::move(builder).Finish()};
}

}  // namespace parshall
