#pragma once

#include <map>
#include <mutex>
#include <string>

#include "parshall/frame/plan.h"
#include "parshall/frame/session.h"

namespace parshall {

struct SessionState {
  /// The options, with every default filled in.
  SessionOptions options;
  uint64_t id = 0;

  /// Guards the rest.
  std::mutex mutex;
  /// The functions are replaced and never changed, so a planner needs no lock.
  std::shared_ptr<const internal::Functions> functions = std::make_shared<internal::Functions>();
  std::map<std::string, std::shared_ptr<const Plan>> views;

  std::shared_ptr<const internal::Functions> Registered() {
    const std::scoped_lock lock(mutex);
    return functions;
  }
};

}  // namespace parshall
