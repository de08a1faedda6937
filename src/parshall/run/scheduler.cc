#include "parshall/run/scheduler.h"

#include <arrow/util/thread_pool.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <list>
#include <thread>

#include "parshall/base/calling_thread.h"
#include "parshall/base/row_error.h"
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
    constexpr std::chrono::milliseconds kTick(50);
    std::vector<std::thread> workers;
    const int count = options.threads > 0 ? options.threads : arrow::GetCpuThreadPoolCapacity();
    try {
      for (int i = 0; i < count; ++i) workers.emplace_back([this] { Serve(); });
      while (calling_thread_.Serve(count, kTick)) {
        if (options.on_progress) options.on_progress(CurrentProgress());
      }
    } catch (...) {
      Stop({-1, 0});
      calling_thread_.Refuse();
    }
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
  using Position = std::pair<int64_t, int64_t>;

  /// Keeps the exception in flight, unless one from an earlier partition and row is known.
  void Stop(const Position& position) {
    const std::scoped_lock lock(mutex_);
    if (!failure_ || position < failure_position_) {
      failure_ = std::current_exception();
      failure_position_ = position;
    }
    stopped_ = true;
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
    calling_thread_.AddWorker();
    int64_t partition = 0;
    try {
      while (const std::optional<Entry> entry = Join()) {
        partition = (*entry)->task.partition();
        (*entry)->task.Work([this](const Batch& batch) {
          rows_ += batch.rows;
          work_ += batch.work;
          return !stopped_;
        });
        Leave(*entry);
      }
    } catch (const RowError& error) {
      Stop({partition, error.row()});
    } catch (...) {
      Stop({partition, INT64_MAX});
    }
    calling_thread_.RemoveWorker();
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
  CallingThread calling_thread_;
  std::atomic<bool> stopped_ = false;
  std::atomic<int64_t> rows_ = 0;
  std::atomic<int64_t> work_ = 0;

  std::mutex mutex_;
  Ledger ledger_;
  std::list<Running> running_;
  int64_t next_ = 0;
  std::exception_ptr failure_;
  Position failure_position_;
};

}  // namespace

Partial Scan(const ScanPlan& plan, const Source& source, const RunOptions& options) {
  return Scheduler(plan, source).Run(options);
}

}  // namespace parshall
