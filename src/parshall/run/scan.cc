#include "parshall/run/scan.h"

#include <algorithm>
#include <atomic>

#include "parshall/run/ledger.h"
#include "parshall/run/portion_ledgers.h"
#include "parshall/run/scheduler.h"
#include "parshall/run/task.h"

namespace parshall {
namespace {

/// A partition to read, for `measures` or else for all.
struct Assignment {
  int64_t partition = 0;
  const std::vector<size_t>* measures = nullptr;
  std::function<void(Partial)> commit;
};

struct Done {
  std::atomic<int64_t> rows = 0;
  std::atomic<int64_t> work = 0;
};

class ScanTask final : public Task {
 public:
  ScanTask(const ScanPlan& plan, const Source& source, Assignment assignment, Done& done)
      : task_(plan, source, assignment.partition),
        commit_(std::move(assignment.commit)),
        done_(done) {
    if (assignment.measures != nullptr) task_.Restrict(*assignment.measures);
  }

  void Work(int /*worker*/) override {
    task_.Work([this](const Batch& batch) {
      done_.rows += batch.rows;
      done_.work += batch.work;
      CallingThread::Checkpoint();
      return true;
    });
  }

  void Commit() override { commit_(task_.Finish()); }

 private:
  PartitionTask task_;
  std::function<void(Partial)> commit_;
  Done& done_;
};

void RunTasks(const ScanPlan& plan, const Source& source, const RunOptions& options, int64_t tasks,
              const std::function<Assignment(int64_t)>& assign) {
  Done done;
  const auto start = [&](int64_t task, int) {
    return std::make_unique<ScanTask>(plan, source, assign(task), done);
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
}

}  // namespace

Partial Scan(const ScanPlan& plan, const Source& source, const RunOptions& options) {
  Ledger ledger(Partial(plan), source.partitions());
  RunTasks(plan, source, options, source.partitions(), [&](int64_t partition) {
    return Assignment{partition, nullptr, [&ledger, partition](Partial partial) {
                        ledger.Record(partition, 0, std::move(partial));
                        ledger.Settle();
                      }};
  });
  return std::move(ledger).Finish();
}

void ScanPortions(const ScanPlan& plan, const Source& source, const RunOptions& options,
                  const std::vector<Portion>& portions, const OnPortion& on_portion) {
  std::vector<std::pair<size_t, int64_t>> pieces;
  for (size_t i = 0; i < portions.size(); ++i) {
    for (int64_t piece = 0; piece < portions[i].partitions; ++piece) pieces.emplace_back(i, piece);
  }
  PortionLedgers ledgers(plan, on_portion);
  RunTasks(plan, source, options, std::ssize(pieces), [&](int64_t task) {
    const auto [index, piece] = pieces[task];
    const Portion& portion = portions[index];
    return Assignment{
        portion.first_partition + piece, &portion.measures, [&, index, piece](Partial partial) {
          ledgers.Record(index, piece, portions[index].partitions, std::move(partial));
        }};
  });
}

}  // namespace parshall
