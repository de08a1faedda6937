#include "parshall/frame/action.h"

#include <algorithm>

#include "parshall/frame/accumulator_rule.h"

namespace parshall {

class Action::StageTask final : public Task {
 public:
  StageTask(Action& action, const Stage& stage, int64_t partition, int attempt,
            std::unique_ptr<BatchSink> sink)
      : action_(action),
        stage_(stage),
        partition_(partition),
        attempt_(attempt),
        deltas_(action.session_->id),
        sink_(std::move(sink)) {}

  void Work(int worker) override {
    const internal::TaskScope scope(partition_, &deltas_);
    // The last owner closes it while still in scope, as a generator may add when it is closed.
    const std::shared_ptr<Pull> pull = Open();
    if (!pull) return;
    while (std::optional<FrameBatch> batch = (*pull)(kAnyRows)) {
      action_.rows_ += batch->rows;
      sink_->Consume(std::move(*batch), worker);
      CallingThread::Checkpoint();
    }
    sink_->End(worker);
  }

  void Commit() override {
    action_.ledger_->Record(partition_, attempt_, std::move(deltas_));
    action_.ledger_->Settle();
    sink_->Commit();
  }

 private:
  /// Null for a worker that comes when the others are done, or have failed.
  std::shared_ptr<Pull> Open() {
    const std::scoped_lock lock(mutex_);
    if (std::exchange(opened_, true)) return pull_.lock();
    auto pull = std::make_shared<Pull>(stage_.open(partition_));
    pull_ = pull;
    return pull;
  }

  Action& action_;
  const Stage& stage_;
  int64_t partition_;
  int attempt_;
  internal::Deltas deltas_;
  std::unique_ptr<BatchSink> sink_;

  std::mutex mutex_;
  bool opened_ = false;
  std::weak_ptr<Pull> pull_;
};

Action::Action(std::shared_ptr<SessionState> session, const Plan& plan)
    : session_(std::move(session)), total_(session_->id) {
  const Rewritten rewritten = ObserveAccumulators(plan);
  plan_ = rewritten.plan;
  for (const auto& tally : rewritten.accumulators) Expect(*tally);
  if (rewritten.calls_udfs) udfs_running_.emplace(session_->id);
}

MemoryBudget Action::budget() const {
  return {options().memory_limit, options().threads, options().spill_directory};
}

Stage Action::Start(const Wanted& wanted) {
  const std::vector<StepPtr>& steps = plan_.steps;
  std::vector<Wanted> wanted_of(steps.size(), wanted);
  for (size_t i = steps.size() - 1; i > 0; --i) wanted_of[i - 1] = steps[i]->Needs(wanted_of[i]);
  Stage stage;
  for (size_t i = 0; i < steps.size(); ++i) {
    stage = steps[i]->Start(*this, std::move(stage), wanted_of[i]);
  }
  return stage;
}

TaskSet Action::TasksFor(const Stage& stage, MakeSink make_sink) {
  ledger_.emplace(internal::Deltas(session_->id), stage.partitions);
  return {.partitions = stage.partitions,
          .start =
              [this, stage, make_sink = std::move(make_sink)](int64_t partition, int attempt) {
                return std::make_unique<StageTask>(*this, stage, partition, attempt,
                                                   make_sink(partition));
              },
          .max_attempts = options().max_attempts};
}

void Action::Tick() const {
  if (options().on_progress) options().on_progress({.rows = rows_});
}

void Action::Drain(const Stage& stage, const MakeSink& make_sink) {
  TaskSet tasks = TasksFor(stage, make_sink);
  tasks.shared = stage.shareable;
  Scheduler(std::move(tasks), options().threads, [this] { Tick(); }).Wait();
  Finish();
}

void Action::DrainInto(const Stage& stage,
                       const std::function<void(const FrameBatch&, int)>& consume) {
  struct Into final : BatchSink {
    explicit Into(decltype(consume) function) : target(function) {}
    void Consume(FrameBatch batch, int worker) override { target(batch, worker); }
    decltype(consume) target;
  };
  Drain(stage, [&](int64_t) { return std::make_unique<Into>(consume); });
}

void Action::ForEach(int64_t count, const std::function<void(int64_t)>& work) {
  struct One final : Task {
    One(decltype(work) function, int64_t index) : target(function), number(index) {}
    void Work(int /*worker*/) override { target(number); }
    void Commit() override {}
    decltype(work) target;
    int64_t number;
  };
  const auto start = [&](int64_t number, int) { return std::make_unique<One>(work, number); };
  Scheduler({.partitions = count, .start = start}, options().threads, [this] { Tick(); }).Wait();
}

std::unique_ptr<Scheduler> Action::Launch(const Stage& stage, MakeSink make_sink,
                                          std::function<void()> on_stop) {
  TaskSet tasks = TasksFor(stage, std::move(make_sink));
  tasks.on_stop = std::move(on_stop);
  return std::make_unique<Scheduler>(std::move(tasks), options().threads, [this] { Tick(); });
}

void Action::Finish() {
  internal::Deltas added = std::move(*ledger_).Finish();
  ledger_.reset();
  total_.Merge(added);
}

void Action::Succeed(const std::function<void()>& effect) {
  udfs_running_.reset();
  Tick();  // A Ctrl-C that came at the very end still cancels.
  for (const auto& [tallies, ends] : ends_) {
    if (std::ranges::all_of(ends, [](bool has_ended) { return has_ended; })) continue;
    for (const auto& tally : tallies) total_.Of(*tally).is_whole = false;
  }
  total_.Publish(effect);
}

}  // namespace parshall
