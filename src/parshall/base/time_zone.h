#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "parshall/base/zone_file.h"

namespace parshall {

/// A zone's offsets, in seconds east of UTC, at times that are seconds since 1970.
class TimeZone {
 public:
  /// Takes what Spark does: a region of this machine's tzdata, an offset such as +05:30 or UTC-8,
  /// or one of Java's short ids such as PST. Null for anything else.
  static std::shared_ptr<const TimeZone> Find(std::string_view name);
  /// As Find, but it throws the error of a suite.
  static std::shared_ptr<const TimeZone> Named(std::string_view name);

  explicit TimeZone(ZoneHistory history);

  int64_t OffsetAt(int64_t instant) const { return Lookup(history_.changes, instant); }
  /// For a reading of the zone's clocks. One that they skip or repeat has the offset from before
  /// the change, as in Java.
  int64_t OffsetOfLocal(int64_t local) const { return Lookup(local_changes_, local); }

 private:
  int64_t Lookup(const std::vector<int64_t>& changes, int64_t time) const;

  ZoneHistory history_;
  /// The first reading of the clocks that has each change's offset.
  std::vector<int64_t> local_changes_;
};

}  // namespace parshall
