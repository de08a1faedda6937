#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <deque>
#include <functional>
#include <future>
#include <mutex>
#include <thread>

namespace parshall {

/// Unwinds a worker of a run that has been stopped. It is no std::exception, so that nothing takes
/// it for a failure of its own.
struct Stopped {};

/// The thread that waits for a run. Workers hand it their calls into a user's stream, which may be
/// bound to that thread, as a database cursor is, and which only there can be interrupted.
class CallingThread {
 public:
  /// Runs `call` there and waits. On a thread that is no worker, it just runs it.
  static void Run(const std::function<void()>& call);
  /// Throws Stopped in a worker whose run has been stopped.
  static void Checkpoint();
  static std::thread::id Id();

  /// Makes the current thread a worker, until it ends.
  void AddWorker();

  /// Runs the workers' calls until it is woken, or for about `time`.
  void Serve(std::chrono::milliseconds time);
  void Wake();

  /// From now on, Run and Checkpoint throw in the workers.
  void Stop();
  bool stopped() const { return stopped_; }

 private:
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<std::packaged_task<void()>> calls_;
  bool woken_ = false;
  std::atomic<bool> stopped_ = false;
  std::atomic<std::thread::id> id_ = std::this_thread::get_id();
};

}  // namespace parshall
