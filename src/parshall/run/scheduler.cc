#include "parshall/run/scheduler.h"

#include <arrow/util/thread_pool.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <list>
#include <thread>

#include "parshall/run/ledger.h"
#include "parshall/run/task.h"

namespace parshall {
namespace {

/// The workers are threads of our own and not Arrow's pool: a stream that they wait for may itself
/// need that pool, as a dataset scanner does, and would starve.
class Scheduler {
 public:
  Scheduler(const ScanPlan& plan, const Source& source)
      : plan_(plan), source_(source), ledger_(plan, source.partitions()) {}

  Partial Run(const RunOptions& options) {
    std::vector<std::thread> workers;
    const int count = options.threads > 0 ? options.threads : arrow::GetCpuThreadPoolCapacity();
    Guard([&] {
      for (int i = 0; i < count; ++i) workers.emplace_back([this] { Serve(); });
      while (!AllEnded(count)) {
        if (options.on_progress) options.on_progress(CurrentProgress());
      }
    });
    for (std::thread& worker : workers) worker.join();
    if (failure_) std::rethrow_exception(failure_);
    return std::move(ledger_).Finish();
  }

 private:
  struct Running {
    Running(const ScanPlan& plan, const Source& source, int64_t partition)
        : task(plan, source, partition) {}
    PartitionTask task;
    int workers = 0;
    /// No batch is left to take, though others may still be reducing theirs.
    bool drained = false;
  };
  using Entry = std::list<Running>::iterator;

  template <class Body>
  void Guard(Body body) {
    try {
      body();
    } catch (...) {
      const std::scoped_lock lock(mutex_);
      if (!failure_) failure_ = std::current_exception();
      stopped_ = true;
    }
  }

  bool AllEnded(int count) {
    std::unique_lock lock(mutex_);
    return worker_ended_.wait_for(lock, std::chrono::milliseconds(50),
                                  [&] { return ended_ == count; });
  }

  Progress CurrentProgress() const {
    Progress progress{.rows = rows_};
    if (source_.work() > 0) {
      progress.share =
          std::min(1.0, static_cast<double>(work_) / static_cast<double>(source_.work()));
    }
    return progress;
  }

  void Serve() {
    Guard([this] {
      while (const std::optional<Entry> entry = Join()) {
        (*entry)->task.Work([this](const Batch& batch) {
          rows_ += batch.rows;
          work_ += batch.work;
          return !stopped_;
        });
        Leave(*entry);
      }
    });
    const std::scoped_lock lock(mutex_);
    ++ended_;
    worker_ended_.notify_one();
  }

  /// A new partition or, when all are begun, the one with the fewest workers.
  std::optional<Entry> Join() {
    const std::scoped_lock lock(mutex_);
    if (stopped_) return std::nullopt;
    if (next_ < source_.partitions()) running_.emplace_back(plan_, source_, next_++);
    const auto entry = std::ranges::min_element(running_, {}, [](const Running& running) {
      return std::pair(running.drained, running.workers);
    });
    if (entry == running_.end() || entry->drained) return std::nullopt;
    ++entry->workers;
    return entry;
  }

  /// A worker that fails never leaves, so its partition is never recorded.
  void Leave(Entry entry) {
    std::list<Running> done;  // Freed after the lock, as closing a stream may call into Python.
    const std::scoped_lock lock(mutex_);
    entry->drained = true;
    if (--entry->workers > 0 || stopped_) return;
    ledger_.Record(entry->task.partition(), 0, entry->task.Finish());
    ledger_.Settle();
    done.splice(done.end(), running_, entry);
  }

  const ScanPlan& plan_;
  const Source& source_;
  std::atomic<bool> stopped_ = false;
  std::atomic<int64_t> rows_ = 0;
  std::atomic<int64_t> work_ = 0;

  std::mutex mutex_;
  std::condition_variable worker_ended_;
  Ledger ledger_;
  std::list<Running> running_;
  int64_t next_ = 0;
  int ended_ = 0;
  std::exception_ptr failure_;
};

}  // namespace

Partial Scan(const ScanPlan& plan, const Source& source, const RunOptions& options) {
  return Scheduler(plan, source).Run(options);
}

}  // namespace parshall
