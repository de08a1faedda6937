#include "parshall/source/times/zone_offsets.h"

#include <arrow/array/data.h>
#include <arrow/buffer.h>
#include <arrow/compute/api_scalar.h>
#include <arrow/type.h>

#include <algorithm>
#include <optional>
#include <string_view>

#include "parshall/base/calendar.h"
#include "parshall/base/error.h"
#include "parshall/base/strings.h"
#include "parshall/types/arrow_vector.h"

namespace parshall {
namespace {

constexpr int64_t kSecondsInDay = kMicrosPerDay / kMicrosPerSecond;

/// The offset of a zone such as UTC, +08:00 or GMT+08:00, which needs no database.
std::optional<int64_t> FixedOffset(std::string_view zone) {
  if (zone == "Etc/UTC" || zone == "Etc/GMT" || zone == "Z") return 0;
  if (zone.starts_with("UTC") || zone.starts_with("GMT")) zone.remove_prefix(3);
  if (zone.empty()) return 0;
  if (zone[0] != '+' && zone[0] != '-') return std::nullopt;
  const auto epoch = ParseTimestamp(Concat("1970-01-01 00:00:00", zone), DateSyntax::kCast);
  return epoch ? std::optional(-*epoch / kMicrosPerSecond) : std::nullopt;
}

/// A time with the same offset among those that zone files list, which end in 2037.
int64_t WithinZoneFiles(int64_t seconds) {
  static const int64_t kFirst = ToDays({.year = 1700}) * kSecondsInDay;
  static const int64_t kEnd = ToDays({.year = 2038}) * kSecondsInDay;
  if (seconds < kEnd) return std::max(seconds, kFirst);
  // Summer time follows the days of the week from March on.
  const int64_t march = ToDays({.year = ToCivil(seconds / kSecondsInDay).year, .month = 3});
  CivilDate alike{.year = 2037, .month = 3};
  while (Weekday(ToDays(alike)) != Weekday(march)) --alike.year;
  return seconds - (march - ToDays(alike)) * kSecondsInDay;
}

}  // namespace

std::vector<int64_t> ZoneOffsets(const std::string& zone, std::vector<int64_t> seconds,
                                 Clock clock) {
  const std::optional<int64_t> fixed = FixedOffset(zone);
  if (fixed || seconds.empty()) {
    std::ranges::fill(seconds, fixed.value_or(0));
    return seconds;
  }
  std::ranges::transform(seconds, seconds.begin(), WithinZoneFiles);
  const bool local = clock == Clock::kLocal;
  const Arrays times = {
      arrow::ArrayData::Make(arrow::timestamp(arrow::TimeUnit::SECOND, local ? "" : zone),
                             std::ssize(seconds), {nullptr, arrow::Buffer::FromVector(seconds)})};
  using Assume = arrow::compute::AssumeTimezoneOptions;
  const Assume assume(zone, Assume::AMBIGUOUS_EARLIEST, Assume::NONEXISTENT_LATEST);
  ArrayPtr moved;
  try {
    moved =
        local ? CallArrow("assume_timezone", times, &assume) : CallArrow("local_timestamp", times);
  } catch (const Error&) {
    throw Error(ErrorKind::kData, Concat("the writer's time zone, ", Quoted(zone),
                                         ", is not in this machine's tzdata"));
  }
  const auto* other = moved->GetValues<int64_t>(1);
  for (size_t i = 0; i < seconds.size(); ++i)
    seconds[i] = local ? seconds[i] - other[i] : other[i] - seconds[i];
  return seconds;
}

int64_t StandardOffset(const std::string& zone) {
  // Spark rebases by fixed tables, which agree best with the zones of this year.
  constexpr int64_t kYear = 2022;
  const auto start_of = [](int64_t month) {
    return ToDays({.year = kYear, .month = month}) * kSecondsInDay;
  };
  return std::ranges::min(ZoneOffsets(zone, {start_of(1), start_of(7)}, Clock::kUtc));
}

}  // namespace parshall
