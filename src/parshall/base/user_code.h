#pragma once

#include <exception>
#include <string>

#include "parshall/base/error.h"

namespace parshall {

/// Runs a user's function. What it throws becomes a UserError that says where that was.
template <class Call>
decltype(auto) InUserCode(const std::string& place, Call call) {
  try {
    return call();
  } catch (const UserError&) {
    throw;  // From a function further down the plan, which has its own place.
  } catch (const std::exception& error) {
    throw UserError(place, error.what(), std::current_exception());
  }
}

}  // namespace parshall
