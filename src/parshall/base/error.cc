#include "parshall/base/error.h"

namespace parshall {

std::string_view ToString(ErrorKind kind) {
  switch (kind) {
    case ErrorKind::kSuite:
      return "suite";
    case ErrorKind::kData:
      return "data";
    case ErrorKind::kIo:
      return "io";
    default:
      return "internal";
  }
}

}  // namespace parshall
