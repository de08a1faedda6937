#include "parshall/base/calling_thread.h"

#include <utility>

namespace parshall {
namespace {

thread_local CallingThread* caller = nullptr;

}  // namespace

void CallingThread::Run(const std::function<void()>& call) {
  if (caller == nullptr) return call();
  std::unique_lock lock(caller->mutex_);
  Checkpoint();
  std::future<void> done = caller->calls_.emplace_back(call).get_future();
  caller->changed_.notify_one();
  lock.unlock();
  try {
    done.get();
  } catch (const std::future_error&) {
    Checkpoint();
    throw;
  }
}

void CallingThread::Checkpoint() {
  // NOLINTNEXTLINE(bugprone-std-exception-baseclass)
  if (caller != nullptr && caller->stopped_) throw Stopped();
}

std::thread::id CallingThread::Id() {
  return caller != nullptr ? caller->id_.load() : std::this_thread::get_id();
}

void CallingThread::AddWorker() { caller = this; }

void CallingThread::Serve(std::chrono::milliseconds time) {
  id_ = std::this_thread::get_id();
  const auto deadline = std::chrono::steady_clock::now() + time;
  std::unique_lock lock(mutex_);
  while (!std::exchange(woken_, false) && std::chrono::steady_clock::now() < deadline) {
    if (calls_.empty()) {
      changed_.wait_until(lock, deadline);
      continue;
    }
    std::packaged_task<void()> call = std::move(calls_.front());
    calls_.pop_front();
    lock.unlock();
    call();
    lock.lock();
  }
}

void CallingThread::Wake() {
  const std::scoped_lock lock(mutex_);
  woken_ = true;
  changed_.notify_one();
}

void CallingThread::Stop() {
  const std::scoped_lock lock(mutex_);
  stopped_ = true;
  calls_.clear();  // Which breaks their promises.
}

}  // namespace parshall
