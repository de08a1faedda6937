#pragma once

// The offsets of the time zones that Java's writers name, in seconds east of UTC.

#include <cstdint>
#include <string>
#include <vector>

namespace parshall {

/// What some seconds since 1970 count: instants, or the readings of the zone's own clocks.
enum class Clock : uint8_t { kUtc, kLocal };

/// An offset for each of `seconds`. A zone that this machine does not know is an error.
std::vector<int64_t> ZoneOffsets(const std::string& zone, std::vector<int64_t> seconds,
                                 Clock clock);

/// The offset without summer time. java.util.TimeZone applies it to every instant before 1900.
int64_t StandardOffset(const std::string& zone);

}  // namespace parshall
