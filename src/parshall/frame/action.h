#pragma once

#include <atomic>
#include <functional>
#include <list>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "parshall/accumulate/deltas.h"
#include "parshall/aggregate/group/exchange.h"
#include "parshall/frame/plan.h"
#include "parshall/frame/session_state.h"
#include "parshall/run/ledger.h"
#include "parshall/run/scheduler.h"

namespace parshall {

/// Takes the batches of one attempt. One that is destroyed before Commit must leave no trace.
class BatchSink {
 public:
  virtual ~BatchSink() = default;
  /// Several threads may call it if the tasks are shared, each with its own number.
  virtual void Consume(FrameBatch batch, int worker) = 0;
  /// Called after a worker's last batch.
  virtual void End(int /*worker*/) {}
  virtual void Commit() {}
};

using MakeSink = std::function<std::unique_ptr<BatchSink>(int64_t partition)>;

/// For each partition of a stage, whether it has been pulled to its end.
using Ends = std::vector<std::atomic<bool>>;

/// One run of a plan. Nothing that it adds to accumulators shows until it succeeds.
class Action {
 public:
  Action(std::shared_ptr<SessionState> session, const Plan& plan);

  const SessionOptions& options() const { return session_->options; }
  MemoryBudget budget() const;
  /// With retries, what an attempt makes has to be kept apart until it commits.
  bool retries() const { return options().max_attempts > 1; }

  /// Makes the action publish this tally, even if nothing is added. Throws for another session's.
  void Expect(internal::Tally& tally) { total_.Of(tally); }
  /// The tallies' totals are whole only if the caller sets all of these.
  Ends& FollowEnds(const internal::Tallies& tallies, int64_t partitions) {
    return ends_.emplace_back(tallies, Ends(partitions)).second;
  }

  /// Runs all that has to be done before the last stage, and gives that.
  Stage Start(const Wanted& wanted);

  /// Pulls every partition into a sink, in any order.
  void Drain(const Stage& stage, const MakeSink& make_sink);
  /// Drains a stage that is never retried, with `consume(batch, worker)` as every sink.
  void DrainInto(const Stage& stage, const std::function<void(const FrameBatch&, int)>& consume);
  /// Calls `work` for each number below `count`, on the workers. It is never retried.
  void ForEach(int64_t count, const std::function<void(int64_t)>& work);
  /// Starts Drain's work with one thread to a partition, and returns. Finish must follow.
  std::unique_ptr<Scheduler> Launch(const Stage& stage, MakeSink make_sink,
                                    std::function<void()> on_stop);
  void Finish();

  /// `effect` is the action's own last step. It happens if and only if the accumulators change.
  void Succeed(const std::function<void()>& effect = [] {});

 private:
  class StageTask;

  TaskSet TasksFor(const Stage& stage, MakeSink make_sink);
  void Tick() const;

  std::shared_ptr<SessionState> session_;
  Plan plan_;
  std::optional<internal::UdfsRunning> udfs_running_;
  /// The deltas of the tasks that are running.
  std::optional<Ledger<internal::Deltas>> ledger_;
  internal::Deltas total_;
  std::list<std::pair<internal::Tallies, Ends>> ends_;
  std::atomic<int64_t> rows_ = 0;
};

}  // namespace parshall
