#pragma once

#include <string>
#include <utility>

#include "parshall/base/error.h"

namespace parshall {

/// What a run without samples says of an error at a place, such as "orders.csv, line 12", or none.
inline std::string OnlyThePlace(const std::string& place = {}) {
  return place + (place.empty() ? "" : ": ") +
         "a value could not be used; a run with samples shows it";
}

/// An error whose message may quote the data, with the form of it that does not.
class DataError : public Error {
 public:
  explicit DataError(const std::string& message, std::string without_values = OnlyThePlace())
      : Error(ErrorKind::kData, message), without_values_(std::move(without_values)) {}
  const std::string& without_values() const { return without_values_; }

 private:
  std::string without_values_;
};

}  // namespace parshall
