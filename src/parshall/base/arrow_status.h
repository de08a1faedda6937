#pragma once

// The Arrow border: a failed Status becomes an Error here and nowhere else.

#include <arrow/result.h>
#include <arrow/status.h>

#include <string>
#include <string_view>
#include <utility>

#include "parshall/base/error.h"

namespace parshall {

inline void Require(const arrow::Status& status, std::string_view place = {}) {
  if (status.ok()) return;
  // Arrow says IOError for damaged bytes too. Only a failed system call carries a detail (its
  // errno), and only that may go away on a retry.
  ErrorKind kind = ErrorKind::kData;
  if (status.IsIOError() && status.detail()) kind = ErrorKind::kIo;
  if (status.IsOutOfMemory()) kind = ErrorKind::kInternal;
  std::string message = place.empty() ? "" : std::string(place) + ": ";
  message += status.message();
  if (kind == ErrorKind::kIo) message += ": " + status.detail()->ToString();
  throw Error(kind, message);
}

template <class T>
T Unwrap(arrow::Result<T> result, std::string_view place = {}) {
  Require(result.status(), place);
  return std::move(result).ValueUnsafe();
}

}  // namespace parshall
