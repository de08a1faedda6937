#pragma once

#include <cstdint>
#include <string>

#include "parshall/base/data_error.h"

namespace parshall {

/// An error at a row or line of a partition. Threads meet such errors in any order, and the
/// earliest is the one to report.
class RowError : public DataError {
 public:
  RowError(int64_t row, const std::string& problem, const std::string& place = {})
      : DataError(place.empty() ? problem : place + ": " + problem, OnlyThePlace(place)),
        row_(row) {}
  int64_t row() const { return row_; }

 private:
  int64_t row_;
};

}  // namespace parshall
