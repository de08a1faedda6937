#include "user_code.h"

#include <nanobind/stl/string.h>

#include <vector>

namespace parshall::python {
namespace {

/// The GIL guards this list.
std::vector<const UserCall*>& RunningCalls() {
  static auto* const kCalls = new std::vector<const UserCall*>;
  return *kCalls;
}

}  // namespace

UserCall::UserCall() { RunningCalls().push_back(this); }
UserCall::~UserCall() { std::erase(RunningCalls(), this); }

void InterruptUserCode() {
  for (const UserCall* call : RunningCalls()) {
    if (call->waiting_thread_ == std::this_thread::get_id() &&
        call->ident_ != PyThread_get_thread_ident()) {
      PyThreadState_SetAsyncExc(call->ident_, PyExc_KeyboardInterrupt);
    }
  }
}

void ThrowAsItIs(const nb::python_error& error) {
  if (!error.matches(PyExc_Exception)) RethrowFromPython(error, ErrorKind::kSuite);
  const SharedObject exception = Caught(error);
  throw PythonError(Describe(*exception), exception);
}

void CheckSignals() {
  const nb::gil_scoped_acquire gil;
  StopIfLeftBehind();
  if (PyErr_CheckSignals() == 0) return;
  const nb::python_error error;
  InterruptUserCode();
  // NOLINTNEXTLINE(bugprone-std-exception-baseclass): it has to pass their handlers.
  throw Interrupt{Caught(error)};
}

}  // namespace parshall::python
