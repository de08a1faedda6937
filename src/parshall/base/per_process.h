#pragma once

#include <pthread.h>

namespace parshall {

/// The one T of this process. A forked child gets a new one, as the parent's may be locked by a
/// thread that the child does not have, or hold connections that both would use. None is ever
/// freed.
template <class T>
T& PerProcess() {
  static T* current = [] {
    pthread_atfork(nullptr, nullptr, [] { current = new T; });
    return new T;
  }();
  return *current;
}

}  // namespace parshall
