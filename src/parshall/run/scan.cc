#include "parshall/run/scan.h"

#include <algorithm>
#include <atomic>

#include "parshall/run/ledger.h"
#include "parshall/run/scheduler.h"
#include "parshall/run/task.h"

namespace parshall {
namespace {

struct ScanState {
  Ledger<Partial> ledger;
  std::atomic<int64_t> rows = 0;
  std::atomic<int64_t> work = 0;
};

class ScanTask final : public Task {
 public:
  ScanTask(const ScanPlan& plan, const Source& source, int64_t partition, ScanState& scan)
      : task_(plan, source, partition), scan_(scan) {}

  void Work(int /*worker*/) override {
    task_.Work([this](const Batch& batch) {
      scan_.rows += batch.rows;
      scan_.work += batch.work;
      CallingThread::Checkpoint();
      return true;
    });
  }

  void Commit() override {
    scan_.ledger.Record(task_.partition(), 0, task_.Finish());
    scan_.ledger.Settle();
  }

 private:
  PartitionTask task_;
  ScanState& scan_;
};

}  // namespace

Partial Scan(const ScanPlan& plan, const Source& source, const RunOptions& options) {
  ScanState scan{.ledger = {Partial(plan), source.partitions()}};
  const auto start = [&](int64_t partition, int) {
    return std::make_unique<ScanTask>(plan, source, partition, scan);
  };
  const auto report = [&] {
    Progress progress{.rows = scan.rows};
    if (source.work() > 0) {
      progress.share =
          std::min(1.0, static_cast<double>(scan.work) / static_cast<double>(source.work()));
    }
    if (options.on_progress) options.on_progress(progress);
  };
  Scheduler({.partitions = source.partitions(), .start = start, .shared = true},
            ThreadsFor(options.threads), report)
      .Wait();
  return std::move(scan.ledger).Finish();
}

}  // namespace parshall
