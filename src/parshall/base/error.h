#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>

#include "parshall/base/export.h"

namespace parshall {

/// What has to change for a run to succeed. Only `kIo` is worth retrying as it is.
enum class ErrorKind : uint8_t { kSuite, kData, kIo, kInternal };

/// "suite", "data", "io" or "internal".
PARSHALL_EXPORT std::string_view ToString(ErrorKind kind);

/// The one exception that Parshall throws.
class PARSHALL_EXPORT Error : public std::runtime_error {
 public:
  Error(ErrorKind kind, const std::string& message) : std::runtime_error(message), kind_(kind) {}
  ErrorKind kind() const { return kind_; }

 private:
  ErrorKind kind_;
};

}  // namespace parshall
