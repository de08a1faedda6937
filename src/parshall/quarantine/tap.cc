#include "parshall/quarantine/tap.h"

#include <condition_variable>
#include <map>
#include <mutex>

#include "parshall/base/calling_thread.h"
#include "parshall/source/source_wrapper.h"

namespace parshall {
namespace {

/// Runs steps in order, on whichever thread brings the one that is due.
class Sequencer {
 public:
  /// A partition, and a step's number in it.
  using Position = std::pair<int64_t, int64_t>;

  explicit Sequencer(int64_t first_partition) : due_(first_partition, 0) {}

  /// An empty step ends its partition. A thread that is far ahead waits, which bounds the memory.
  void Put(const Position& position, std::function<void()> step) {
    constexpr size_t kMostWaiting = 8;
    std::unique_lock lock(mutex_);
    waiting_.emplace(position, std::move(step));
    // While a step runs, and for good if it throws, what is due is not among those that wait.
    while (auto next = waiting_.extract(due_)) {
      const bool ends = !next.mapped();
      lock.unlock();
      if (!ends) next.mapped()();
      next = {};  // Freed without the lock, as that may call into Python.
      lock.lock();
      due_ = ends ? Position(due_.first + 1, 0) : Position(due_.first, due_.second + 1);
      moved_.notify_all();
    }
    while (waiting_.size() > kMostWaiting && waiting_.contains(position)) {
      moved_.wait_for(lock, std::chrono::milliseconds(50));
      CallingThread::Checkpoint();
    }
  }

 private:
  std::mutex mutex_;
  std::condition_variable moved_;
  std::map<Position, std::function<void()>> waiting_;
  Position due_;
};

class TappedSource final : public SourceWrapper {
 public:
  TappedSource(std::shared_ptr<const Source> source, Tap tap, std::vector<int> tapped,
               int64_t first_partition)
      : SourceWrapper(std::move(source)),
        tap_(std::move(tap)),
        tapped_(std::move(tapped)),
        sequencer_(first_partition) {}

  std::unique_ptr<PartitionReader> Open(int64_t partition,
                                        const std::vector<int>& columns) const override {
    return std::make_unique<Reader>(*this, partition, columns);
  }

 private:
  class Reader final : public PartitionReader {
   public:
    Reader(const TappedSource& source, int64_t partition, std::vector<int> columns)
        : source_(source),
          columns_(std::move(columns)),
          whole_(source.OpenInPlace(partition, columns_, source.tapped_)),
          next_(partition, 0) {}

    std::optional<Batch> Next() override {
      // Only the order of these calls says which batch follows which.
      std::unique_lock lock(mutex_);
      if (std::exchange(ended_, true)) return std::nullopt;
      std::optional<Batch> batch = whole_->Next();
      ended_ = !batch;
      const Sequencer::Position position(next_.first, next_.second++);
      const RowPosition first{next_.first, rows_};
      if (batch) rows_ += batch->rows;
      lock.unlock();
      source_.sequencer_.Put(position, batch ? source_.tap_(*batch, first) : nullptr);
      if (!batch) return batch;
      return Narrowed(*std::move(batch), columns_);
    }

   private:
    const TappedSource& source_;
    std::vector<int> columns_;
    std::mutex mutex_;
    std::unique_ptr<PartitionReader> whole_;
    Sequencer::Position next_;
    int64_t rows_ = 0;
    bool ended_ = false;
  };

  Tap tap_;
  std::vector<int> tapped_;
  mutable Sequencer sequencer_;
};

}  // namespace

std::shared_ptr<const Source> Tapped(std::shared_ptr<const Source> source, Tap tap,
                                     std::vector<int> columns, int64_t first_partition) {
  return std::make_shared<TappedSource>(std::move(source), std::move(tap), std::move(columns),
                                        first_partition);
}

}  // namespace parshall
