#pragma once

// Python ends a daemon thread wherever it next asks for the GIL, and inside C++ that aborts the
// process. So at exit the calls of other threads are stopped, and waited for.

namespace parshall::python {

/// Marks a call that runs without the GIL.
class RunningUnlocked {
 public:
  RunningUnlocked();
  ~RunningUnlocked();
  RunningUnlocked(const RunningUnlocked&) = delete;
  RunningUnlocked& operator=(const RunningUnlocked&) = delete;
};

/// Whether Python is exiting, and this thread works for another than the one that exits.
bool IsLeftBehind();
/// Raises SystemExit in a thread that is left behind, which ends it in silence. Needs the GIL.
void StopIfLeftBehind();

/// For atexit. It waits for a few seconds at most, as a user's function may never return.
void StopOtherThreads();

}  // namespace parshall::python
