#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "parshall/aggregate/aggregator.h"
#include "parshall/base/number.h"
#include "parshall/types/type.h"

namespace parshall {

/// The values of one column that are not null, from a scan or from a saved profile.
struct Distribution {
  struct Point {
    /// An integer, a decimal's digits, a count of days or microseconds, or a double's OrderKey.
    Int128 key;
    int64_t count;
  };

  Type type;
  /// Of numbers and times, in ascending order and each once.
  std::vector<Point> points{};
  /// Of all else, by the names that ShownApart gives.
  std::map<std::string, int64_t> categories{};
  int64_t count = 0;
  /// How far the share of the values up to any one may be from the truth.
  double error = 0;

  /// The keys must come in ascending order.
  void Add(Int128 key, int64_t rows);
};

inline bool HasOrder(const Type& type) {
  return type.is_number() || type.is_datetime() || type.is_duration();
}

/// Whether values of the two types can be compared.
bool AreOfOneFamily(const Type& a, const Type& b);

/// Gives two distributions of one family the same type, in which equal values have equal keys.
void ToOneType(Distribution& a, Distribution& b);

/// A text file's integers or dates as the categories that its cells were. Empty if they were of
/// another type, whose values have many spellings, or if they are not exact.
std::optional<Distribution> AsWritten(const Distribution& values);
/// A text file's categories as the integers or the times that they are. Empty unless all are.
std::optional<Distribution> AsValues(const Distribution& cells, const Type& type);

/// `values` has an order, or is text or binary.
Measure MeasureDistribution(const Expr* values, const Expr* where);
/// One group of that measure's buffers. Throws if it has met too many categories.
Distribution DistributionOf(const Buffers& buffers, int64_t group, const Expr& values);

}  // namespace parshall
