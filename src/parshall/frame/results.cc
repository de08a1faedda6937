#include "parshall/frame/results.h"

#include <arrow/record_batch.h>
#include <arrow/type.h>

#include "parshall/base/arrow_status.h"

namespace parshall {

/// What the reader has been given cannot be taken back, so with retries a partition is held until
/// it is complete.
class Results::QueueSink final : public BatchSink {
 public:
  QueueSink(Results& results, int64_t partition) : results_(results), partition_(partition) {}

  void Consume(FrameBatch batch, int /*worker*/) override {
    results_.WaitForRoom(partition_);
    held_.push_back(ToRecordBatch(batch, results_.schema_));
    if (!results_.action_.retries()) results_.Push(partition_, std::exchange(held_, {}), false);
  }
  void Commit() override { results_.Push(partition_, std::move(held_), true); }

 private:
  Results& results_;
  int64_t partition_;
  std::deque<BatchPtr> held_;
};

Results::Results(std::shared_ptr<SessionState> session, const Plan& plan)
    : schema_(arrow::schema(plan.fields)), action_(std::move(session), plan) {}

void Results::WaitForRoom(int64_t partition) {
  constexpr size_t kOfHead = 4;
  const int64_t in_all = int64_t{16} * action_.options().threads;
  std::unique_lock lock(mutex_);
  room_.wait(lock, [&] {
    return stopped_ || (partition == head_ ? partitions_[head_].batches.size() < kOfHead
                                           : waiting_batches_ < in_all);
  });
  lock.unlock();
  CallingThread::Checkpoint();
}

void Results::Push(int64_t partition, std::deque<BatchPtr> batches, bool complete) {
  const std::scoped_lock lock(mutex_);
  Partition& queue = partitions_[partition];
  waiting_batches_ += std::ssize(batches);
  std::ranges::move(batches, std::back_inserter(queue.batches));
  queue.complete = complete;
  if (partition == head_ && waiting_scheduler_ != nullptr) waiting_scheduler_->Wake();
}

BatchPtr Results::Pop() {
  const std::scoped_lock lock(mutex_);
  waiting_scheduler_ = scheduler_.get();
  room_.notify_all();
  while (partitions_[head_].batches.empty() && partitions_[head_].complete) {
    partitions_.erase(head_++);
  }
  std::deque<BatchPtr>& batches = partitions_[head_].batches;
  if (batches.empty()) return nullptr;
  BatchPtr batch = std::move(batches.front());
  batches.pop_front();
  --waiting_batches_;
  return batch;
}

BatchPtr Results::Next() {
  if (!std::exchange(started_, true)) {
    scheduler_ = action_.Launch(
        action_.Start(AllOf(schema_->num_fields())),
        [this](int64_t partition) { return std::make_unique<QueueSink>(*this, partition); },
        [this] {
          const std::scoped_lock lock(mutex_);
          stopped_ = true;
          room_.notify_all();
        });
  }
  BatchPtr batch;
  if (!scheduler_ || scheduler_->WaitFor([&] { return (batch = Pop()) != nullptr; })) return batch;
  scheduler_ = nullptr;
  action_.Finish();
  return nullptr;
}

namespace {

class ResultStream final : public arrow::RecordBatchReader {
 public:
  ResultStream(std::shared_ptr<SessionState> session, Plan plan)
      : session_(std::move(session)),
        plan_(std::move(plan)),
        schema_(arrow::schema(plan_.fields)) {}

  std::shared_ptr<arrow::Schema> schema() const override { return schema_; }

  arrow::Status ReadNext(BatchPtr* batch) override {
    *batch = nullptr;
    if (ended_) return status_;
    try {
      if (!results_) results_.emplace(session_, plan_);
      *batch = results_->Next();
      if (*batch) return status_;
      results_->action().Succeed();
    } catch (...) {
      status_ = StatusOfException();
    }
    results_.reset();
    ended_ = true;
    return status_;
  }

  arrow::Status Close() override {
    if (!std::exchange(ended_, true)) status_ = arrow::Status::Invalid("the stream is closed");
    results_.reset();
    return arrow::Status::OK();
  }

 private:
  std::shared_ptr<SessionState> session_;
  Plan plan_;
  std::shared_ptr<arrow::Schema> schema_;
  std::optional<Results> results_;
  bool ended_ = false;
  arrow::Status status_;
};

}  // namespace

std::shared_ptr<arrow::RecordBatchReader> StreamOf(std::shared_ptr<SessionState> session,
                                                   Plan plan) {
  return std::make_shared<ResultStream>(std::move(session), std::move(plan));
}

}  // namespace parshall
