#include "parshall/io/termination.h"

#include <fcntl.h>
#include <pthread.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <exception>
#include <system_error>
#include <thread>
#include <utility>
#include <vector>

#include "parshall/base/error.h"
#include "parshall/base/per_process.h"

namespace parshall {
namespace {

using SignalHandler = void (*)(int);

struct Cleanups {
  std::recursive_mutex mutex;
  std::vector<const std::function<void()>*> waiting;
};

// A handler may do next to nothing, so it hands the signal's number to a thread through a pipe.
std::atomic<pid_t> watched_process = 0;
std::atomic<int> watcher_pipe = -1;

[[noreturn]] void EndBy(int number) {
  static_cast<void>(std::signal(number, SIG_DFL));
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, number);
  pthread_sigmask(SIG_UNBLOCK, &signals, nullptr);
  static_cast<void>(std::raise(number));
  _exit(128 + number);  // A container's first process outlives that.
}

void TellWatcher(int number) {
  const int saved = errno;
  const auto byte = static_cast<char>(number);
  // A forked child has the handler and the pipe, but the files are its parent's.
  if (getpid() != watched_process || write(watcher_pipe, &byte, 1) != 1) EndBy(number);
  errno = saved;
}

void WatchForSignal(int descriptor) {
  char number = 0;
  while (read(descriptor, &number, 1) != 1) {
    if (errno != EINTR) return;
  }
  const auto for_good = PostponeTermination();
  for (const auto* clean_up : PerProcess<Cleanups>().waiting) {
    try {
      (*clean_up)();
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the others must still run.
    }
  }
  EndBy(number);
}

void StartWatcher() {
  std::array<int, 2> ends{};
  if (pipe(ends.data()) != 0) {
    throw Error(ErrorKind::kIo, "cannot make a pipe: " + std::system_category().message(errno));
  }
  for (const int end : ends) fcntl(end, F_SETFD, FD_CLOEXEC);
  std::thread(WatchForSignal, ends[0]).detach();
  watcher_pipe = ends[1];
  watched_process = getpid();
}

void SwapHandlers(SignalHandler from, SignalHandler to) {
  for (const int number : {SIGTERM, SIGHUP, SIGINT}) {
    struct sigaction action = {};
    if (sigaction(number, nullptr, &action) != 0 || action.sa_handler != from) continue;
    action.sa_handler = to;
    action.sa_flags = SA_RESTART;
    sigaction(number, &action, nullptr);
  }
}

}  // namespace

std::unique_lock<std::recursive_mutex> PostponeTermination() {
  return std::unique_lock(PerProcess<Cleanups>().mutex);
}

TerminationCleanup::TerminationCleanup(std::function<void()> clean_up)
    : clean_up_(std::move(clean_up)) {
  const auto lock = PostponeTermination();
  if (watched_process != getpid()) StartWatcher();
  PerProcess<Cleanups>().waiting.push_back(&clean_up_);
  SwapHandlers(SIG_DFL, TellWatcher);
}

TerminationCleanup::~TerminationCleanup() {
  const auto lock = PostponeTermination();
  auto& waiting = PerProcess<Cleanups>().waiting;
  std::erase(waiting, &clean_up_);
  if (waiting.empty()) SwapHandlers(TellWatcher, SIG_DFL);
}

}  // namespace parshall
