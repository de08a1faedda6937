#pragma once

#include <cstdint>
#include <exception>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>

#include "parshall/base/export.h"

namespace parshall {

/// What has to change for a run to succeed. Only `kIo` is worth retrying as it is.
enum class ErrorKind : uint8_t { kSuite, kData, kIo, kInternal };

/// "suite", "data", "io" or "internal".
PARSHALL_EXPORT std::string_view ToString(ErrorKind kind);

/// Whatever Parshall throws is one of these.
class PARSHALL_EXPORT Error : public std::runtime_error {
 public:
  Error(ErrorKind kind, const std::string& message) : std::runtime_error(message), kind_(kind) {}
  ErrorKind kind() const { return kind_; }

 private:
  ErrorKind kind_;
};

/// An exception from a user's UDF or aggregator.
class PARSHALL_EXPORT UserError : public Error {
 public:
  UserError(const std::string& place, const std::string& message, std::exception_ptr cause)
      : Error(ErrorKind::kSuite, place + ": " + message),
        place_length_(place.size()),
        cause_(std::move(cause)) {}

  /// "in the PARTIAL stage of the aggregator mean".
  std::string place() const { return {what(), place_length_}; }
  /// What the function threw, for std::rethrow_exception.
  const std::exception_ptr& cause() const { return cause_; }

 private:
  size_t place_length_;
  std::exception_ptr cause_;
};

}  // namespace parshall
