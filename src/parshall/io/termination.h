#pragma once

#include <functional>
#include <mutex>

namespace parshall {

/// While it lives, a SIGTERM, SIGHUP or SIGINT that would end the process at once first has
/// `clean_up` called, on another thread. A signal that the program handles or ignores is left to
/// it.
class TerminationCleanup {
 public:
  explicit TerminationCleanup(std::function<void()> clean_up);
  ~TerminationCleanup();
  TerminationCleanup(const TerminationCleanup&) = delete;
  TerminationCleanup& operator=(const TerminationCleanup&) = delete;

 private:
  std::function<void()> clean_up_;
};

/// No cleanup starts while this is held. Once one has started, it waits for the process to end.
std::unique_lock<std::recursive_mutex> PostponeTermination();

}  // namespace parshall
