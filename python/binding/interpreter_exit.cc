#include "interpreter_exit.h"

#include <atomic>
#include <chrono>
#include <thread>

#include "parshall/base/per_process.h"
#include "streams.h"
#include "user_code.h"

namespace parshall::python {
namespace {

struct Exit {
  std::atomic<std::thread::id> thread;
  std::atomic<int> unlocked_calls = 0;
};

}  // namespace

RunningUnlocked::RunningUnlocked() { ++PerProcess<Exit>().unlocked_calls; }
RunningUnlocked::~RunningUnlocked() { --PerProcess<Exit>().unlocked_calls; }

bool IsLeftBehind() {
  const std::thread::id exiting = PerProcess<Exit>().thread;
  return exiting != std::thread::id() && exiting != internal::WaitingThread();
}

void StopIfLeftBehind() {
  if (!IsLeftBehind()) return;
  // Exit then waits for the whole thread, as pyarrow lets go of the GIL in what its frames free.
  thread_local const RunningUnlocked kUntilTheThreadEnds;
  InterruptUserCode();
  // NOLINTNEXTLINE(bugprone-std-exception-baseclass): it has to pass their handlers.
  throw Interrupt{Share(nb::handle(PyExc_SystemExit)())};
}

void StopOtherThreads() {
  using namespace std::chrono_literals;
  Exit& state = PerProcess<Exit>();
  state.thread = std::this_thread::get_id();
  const auto deadline = std::chrono::steady_clock::now() + 5s;
  CloseStreams();
  while (state.unlocked_calls > 0 && std::chrono::steady_clock::now() < deadline) {
    {
      const nb::gil_scoped_release released;
      std::this_thread::sleep_for(5ms);
    }
    CloseStreams();
  }
}

}  // namespace parshall::python
