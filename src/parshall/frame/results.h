#pragma once

#include <condition_variable>
#include <deque>
#include <map>
#include <memory>
#include <mutex>

#include "parshall/frame/action.h"

namespace parshall {

/// An action's rows in the order of their partitions, while workers compute a few batches ahead.
class Results {
 public:
  Results(std::shared_ptr<SessionState> session, const Plan& plan);

  const std::shared_ptr<arrow::Schema>& schema() const { return schema_; }
  /// Null at the end, after which the action is ready to succeed.
  BatchPtr Next();
  Action& action() { return action_; }

 private:
  class QueueSink;
  struct Partition {
    std::deque<BatchPtr> batches;
    bool complete = false;
  };

  void Push(int64_t partition, std::deque<BatchPtr> batches, bool complete);
  void WaitForRoom(int64_t partition);
  BatchPtr Pop();

  std::shared_ptr<arrow::Schema> schema_;
  Action action_;
  bool started_ = false;

  std::mutex mutex_;
  std::condition_variable room_;
  std::map<int64_t, Partition> partitions_;
  int64_t head_ = 0;
  int64_t waiting_batches_ = 0;
  bool stopped_ = false;
  Scheduler* waiting_scheduler_ = nullptr;

  /// The scheduler comes last, so that the workers end before what they use.
  std::unique_ptr<Scheduler> scheduler_;
};

/// A stream whose action succeeds when it is read to its end.
std::shared_ptr<arrow::RecordBatchReader> StreamOf(std::shared_ptr<SessionState> session,
                                                   Plan plan);

}  // namespace parshall
