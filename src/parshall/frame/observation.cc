#include "parshall/frame/observation.h"

#include <arrow/record_batch.h>
#include <arrow/type.h>

#include "parshall/base/strings.h"
#include "parshall/frame/action.h"
#include "parshall/frame/frame.h"

namespace parshall {
namespace {

/// An observation is an accumulator whose delta is one group's buffers.
class Metrics final : public internal::Tally {
 public:
  struct Group final : internal::Delta {
    explicit Group(const Aggregation& aggregation) : table(aggregation.FinalTable()) {
      table.AddOnlyGroup();
    }
    GroupTable table;
  };

  Metrics(std::shared_ptr<ObservationState> state, std::shared_ptr<const Aggregation> aggregation,
          Bound metrics, const arrow::FieldVector& fields)
      : Tally(state->name, 0),
        state_(std::move(state)),
        aggregation_(std::move(aggregation)),
        metrics_(std::move(metrics)),
        schema_(arrow::schema(fields)) {}

  const Aggregation& aggregation() const { return *aggregation_; }
  bool Feeds(const ObservationState& state) const { return state_.get() == &state; }

  std::unique_ptr<internal::Delta> Zero() const override {
    return std::make_unique<Group>(*aggregation_);
  }
  void Merge(internal::Delta& delta, internal::Delta& other) const override {
    static_cast<Group&>(delta).table.Merge(*static_cast<Group&>(other).table.Save(0, 1));
  }
  std::function<void()> Prepare(internal::Delta& total) override {
    const FrameBatch results = aggregation_->Finish(static_cast<Group&>(total).table, 0, 1);
    BatchPtr row = ToRecordBatch(Project(metrics_, results, AllOf(metrics_.exprs.size())), schema_);
    return [this, row = std::move(row)] { state_->metrics = row; };
  }

 private:
  std::shared_ptr<ObservationState> state_;
  std::shared_ptr<const Aggregation> aggregation_;
  Bound metrics_;
  std::shared_ptr<arrow::Schema> schema_;
};

class Observe final : public Step {
 public:
  explicit Observe(std::shared_ptr<Metrics> metrics) : metrics_(std::move(metrics)) {}

  const Metrics& metrics() const { return *metrics_; }

  std::vector<std::string> Describe() const override {
    return {
        Concat("Observe ", Quoted(metrics_->name()), ": ", metrics_->aggregation().CallsText())};
  }
  Wanted Needs(const Wanted& wanted) const override {
    Wanted inputs = metrics_->aggregation().Inputs();
    inputs.insert(wanted.begin(), wanted.end());
    return inputs;
  }
  Stage Start(Action& action, Stage input, const Wanted& /*wanted*/) const override {
    action.Expect(*metrics_);
    input.shareable = false;
    return input.Map([this](const FrameBatch& batch) {
      const Aggregation& aggregation = metrics_->aggregation();
      Evaluator evaluator(aggregation.pool());
      aggregation.main().Reduce(batch, evaluator,
                                static_cast<Metrics::Group*>(metrics_->Open())->table);
    });
  }

 private:
  std::shared_ptr<Metrics> metrics_;
};

}  // namespace

StepPtr ObserveStep(const Plan& input, std::shared_ptr<ObservationState> observation,
                    std::shared_ptr<const Aggregation> aggregation, Bound metrics,
                    const arrow::FieldVector& fields) {
  if (!aggregation->distincts().empty()) {
    TypeError("DISTINCT cannot be observed; approx_count_distinct can");
  }
  for (const StepPtr& step : input.steps) {
    const auto* earlier = dynamic_cast<const Observe*>(step.get());
    if (earlier != nullptr && earlier->metrics().Feeds(*observation)) {
      TypeError(Concat("the observation ", Quoted(observation->name), " is already in this frame"));
    }
  }
  return std::make_shared<Observe>(std::make_shared<Metrics>(
      std::move(observation), std::move(aggregation), std::move(metrics), fields));
}

Observation::Observation(std::string name)
    : state_(std::make_shared<ObservationState>(ObservationState{.name = std::move(name)})) {}

BatchPtr Observation::Get() const {
  const auto lock = internal::PublishLock();
  if (state_->metrics) return state_->metrics;
  throw Error(ErrorKind::kSuite, Concat("the observation ", Quoted(state_->name),
                                        " has no metrics until an action on its frame succeeds"));
}

}  // namespace parshall
