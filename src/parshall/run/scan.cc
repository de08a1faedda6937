#include "parshall/run/scan.h"

#include <algorithm>
#include <atomic>

#include "parshall/run/job_ledger.h"
#include "parshall/run/scheduler.h"
#include "parshall/run/task.h"

namespace parshall {
namespace {

struct Done {
  std::atomic<int64_t> rows = 0;
  std::atomic<int64_t> work = 0;
};

class ScanTask final : public Task {
 public:
  ScanTask(const ScanPlan& plan, const Source& source, JobLedger& ledger, int64_t number,
           Done& done)
      : task_(plan, source, ledger.assignments()[number].unit.first_partition,
              ledger.assignments()[number].measures),
        ledger_(ledger),
        number_(number),
        done_(done) {}

  void Work(int /*worker*/) override {
    task_.Work([this](const Batch& batch) {
      done_.rows += batch.rows;
      done_.work += batch.work;
      CallingThread::Checkpoint();
      return true;
    });
  }

  void Commit() override { ledger_.Record(number_, task_.Finish()); }

 private:
  PartitionTask task_;
  JobLedger& ledger_;
  int64_t number_;
  Done& done_;
};

}  // namespace

Partial Scan(const ScanPlan& plan, const Source& source, const RunOptions& options,
             UnitTotals* units) {
  JobLedger ledger(plan, units, EachPartition(source.partitions()));
  const int64_t tasks = std::ssize(ledger.assignments());
  Done done;
  const auto start = [&](int64_t task, int) {
    return std::make_unique<ScanTask>(plan, source, ledger, task, done);
  };
  const auto report = [&] {
    Progress progress{.rows = done.rows};
    if (source.work() > 0 && tasks > 0) {
      // Partitions that are left out are taken to be of the usual size.
      const double work = static_cast<double>(source.work()) * static_cast<double>(tasks) /
                          static_cast<double>(source.partitions());
      progress.share = std::min(1.0, static_cast<double>(done.work) / work);
    }
    if (options.on_progress) options.on_progress(progress);
  };
  Scheduler({.partitions = tasks, .start = start, .shared = true}, ThreadsFor(options.threads),
            report)
      .Wait();
  return std::move(ledger).Finish();
}

Executor ThreadExecutor(const RunOptions& options) {
  return {[&options](const Job& job) {
    const auto source = job.sink != nullptr ? job.sink->Tap(job.source, 0) : job.source;
    JobResult result{Scan(job.plan.scan(), *source, options, job.units)};
    job.plan.ReadReferences(result.totals);
    job.plan.CountKeys(result.totals);
    return result;
  }};
}

}  // namespace parshall
