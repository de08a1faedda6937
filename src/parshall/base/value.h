#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <variant>

#include "parshall/base/export.h"

namespace parshall {

/// An exact number, with all its digits: "-12.50".
struct Decimal {
  std::string text;
  bool operator==(const Decimal&) const = default;
};

struct Date {
  int64_t days_since_epoch = 0;
  bool operator==(const Date&) const = default;
};

/// An instant, in UTC.
struct Timestamp {
  int64_t micros_since_epoch = 0;
  bool operator==(const Timestamp&) const = default;
};

struct Duration {
  int64_t micros = 0;
  bool operator==(const Duration&) const = default;
};

/// What an aggregate gives. `std::monostate` is SQL's NULL.
using Value = std::variant<std::monostate, bool, int64_t, float, double, Decimal, std::string, Date,
                           Timestamp, Duration>;

/// A number of any type as the nearest double; empty for NULL and for what is not a number.
PARSHALL_EXPORT std::optional<double> ToDouble(const Value& value);

PARSHALL_EXPORT std::string ToString(const Value& value);

}  // namespace parshall
