#include "parshall/base/calling_thread.h"

#include <utility>

#include "parshall/base/error.h"

namespace parshall {
namespace {

thread_local CallingThread* employer = nullptr;

}  // namespace

void CallingThread::Run(const std::function<void()>& call) {
  if (employer == nullptr) return call();
  std::unique_lock lock(employer->mutex_);
  if (employer->refusing_) throw Error(ErrorKind::kInternal, "the run has been stopped");
  std::future<void> done = employer->calls_.emplace_back(call).get_future();
  employer->changed_.notify_one();
  lock.unlock();
  done.get();
}

void CallingThread::AddWorker() { employer = this; }

void CallingThread::RemoveWorker() {
  const std::scoped_lock lock(mutex_);
  ++removed_;
  changed_.notify_one();
}

bool CallingThread::Serve(int workers, std::chrono::milliseconds time) {
  const auto deadline = std::chrono::steady_clock::now() + time;
  std::unique_lock lock(mutex_);
  while (removed_ < workers && std::chrono::steady_clock::now() < deadline) {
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
  return removed_ < workers;
}

void CallingThread::Refuse() {
  const std::scoped_lock lock(mutex_);
  refusing_ = true;
  calls_.clear();  // Which breaks their promises.
}

}  // namespace parshall
