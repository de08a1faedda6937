#include "parshall/source/times/zone_offsets.h"

#include <algorithm>

#include "parshall/base/calendar.h"
#include "parshall/base/error.h"
#include "parshall/base/strings.h"
#include "parshall/base/time_zone.h"

namespace parshall {

std::vector<int64_t> ZoneOffsets(const std::string& zone, std::vector<int64_t> seconds,
                                 Clock clock) {
  if (seconds.empty()) return seconds;
  const std::shared_ptr<const TimeZone> known = TimeZone::Find(zone.empty() ? "UTC" : zone);
  if (!known) {
    throw Error(ErrorKind::kData, Concat("the writer's time zone, ", Quoted(zone),
                                         ", is not in this machine's tzdata"));
  }
  for (int64_t& time : seconds) {
    time = clock == Clock::kLocal ? known->OffsetOfLocal(time) : known->OffsetAt(time);
  }
  return seconds;
}

int64_t StandardOffset(const std::string& zone) {
  // Spark rebases by fixed tables, which agree best with the zones of this year.
  constexpr int64_t kYear = 2022;
  const auto start_of = [](int64_t month) {
    return ToDays({.year = kYear, .month = month}) * (kMicrosPerDay / kMicrosPerSecond);
  };
  return std::ranges::min(ZoneOffsets(zone, {start_of(1), start_of(7)}, Clock::kUtc));
}

}  // namespace parshall
