#pragma once

#include <array>
#include <cstdint>
#include <thread>
#include <utility>

#include "parshall/base/export.h"

namespace parshall {

/// The partition whose rows the calling UDF has been given. With no query running, as in a unit
/// test of the function, it is 0.
PARSHALL_EXPORT int64_t PartitionId();

/// Not part of the API: the templates and the Python module need it, and any release may change it.
namespace internal {

class Delta;
class Deltas;
class Tally;

/// What the current thread is working on.
struct RunningTask {
  /// The partition is negative outside a task.
  int64_t partition = -1;
  /// Where accumulators add. Null where an add would not happen exactly once.
  Deltas* deltas = nullptr;

  /// Saves an add the search of `deltas`. Each tally has its slot, which others may share.
  struct Recent {
    const Tally* tally = nullptr;
    Delta* delta = nullptr;
  };
  std::array<Recent, 8> recent{};
};

extern PARSHALL_EXPORT constinit thread_local RunningTask running_task;

class TaskScope {
 public:
  TaskScope(int64_t partition, Deltas* deltas)
      : outer_(std::exchange(running_task, {.partition = partition, .deltas = deltas})) {}
  ~TaskScope() { running_task = outer_; }
  TaskScope(const TaskScope&) = delete;
  TaskScope& operator=(const TaskScope&) = delete;

 private:
  RunningTask outer_;
};

/// Marks the time in which a session runs UDFs. A thread outside any task may then be one that a
/// UDF has started, whose partition and attempt cannot be known.
class UdfsRunning {
 public:
  explicit UdfsRunning(uint64_t session);
  ~UdfsRunning();
  UdfsRunning(const UdfsRunning&) = delete;
  UdfsRunning& operator=(const UdfsRunning&) = delete;

  static bool In(uint64_t session);

 private:
  uint64_t session_;
};

/// On a worker, the thread that waits for its run; elsewhere this thread.
PARSHALL_EXPORT std::thread::id WaitingThread();

}  // namespace internal
}  // namespace parshall
