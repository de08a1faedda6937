#pragma once

#include <map>
#include <mutex>
#include <string>

#include "parshall/frame/plan.h"
#include "parshall/frame/session.h"

namespace parshall {

struct SessionState {
  /// With no zero left that stands for a default.
  SessionOptions options;
  uint64_t id = 0;

  /// Guards the rest.
  std::mutex mutex;
  /// Replaced and never changed, so a planner needs no lock.
  std::shared_ptr<const internal::Functions> functions = std::make_shared<internal::Functions>();
  std::map<std::string, std::shared_ptr<const Plan>> views;

  std::shared_ptr<const internal::Functions> Registered() {
    const std::scoped_lock lock(mutex);
    return functions;
  }
};

}  // namespace parshall
