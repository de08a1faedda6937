#pragma once

#include <chrono>
#include <condition_variable>
#include <deque>
#include <functional>
#include <future>
#include <mutex>

namespace parshall {

/// The thread that started a run. Workers hand it their calls into a user's stream, which may be
/// bound to that thread, as a database cursor is, and which only there can be interrupted.
class CallingThread {
 public:
  /// Runs `call` there and waits. On a thread that is no worker, it just runs it.
  static void Run(const std::function<void()>& call);

  /// Makes the current thread a worker, until it ends.
  void AddWorker();
  /// Wakes the calling thread.
  void RemoveWorker();

  /// Runs the workers' calls for about `time`. Returns false once `workers` have been removed.
  bool Serve(int workers, std::chrono::milliseconds time);
  /// From now on, Run throws in the workers.
  void Refuse();

 private:
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<std::packaged_task<void()>> calls_;
  int removed_ = 0;
  bool refusing_ = false;
};

}  // namespace parshall
