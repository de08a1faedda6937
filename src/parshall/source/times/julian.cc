#include "parshall/source/times/julian.h"

#include <arrow/array/data.h>
#include <arrow/buffer.h>
#include <arrow/type.h>

#include <algorithm>
#include <utility>
#include <vector>

#include "parshall/source/times/zone_offsets.h"

namespace parshall {
namespace {

/// The array with the values that `change` makes of a copy of them, unless none is below `least`.
template <class T, class Change>
ArrayPtr ChangedBelow(const ArrayPtr& array, int64_t least, Change change) {
  const std::span stored(array->GetValues<T>(1, 0), array->offset + array->length);
  if (std::ranges::none_of(stored, [least](T value) { return value < least; })) return array;
  std::vector<T> values(stored.begin(), stored.end());
  change(values);
  ArrayPtr changed = array->Copy();
  changed->buffers[1] = arrow::Buffer::FromVector(std::move(values));
  return changed;
}

/// Far older values are no dates, and what lies under a null may be anything.
constexpr int64_t kOldestMicros = INT64_MIN / 2;

}  // namespace

int64_t RebasedDay(int64_t day) {
  if (day >= kFirstGregorianDay) return day;
  // From the Julian 0000-03-01, so that a leap day is the last of four years.
  const int64_t since = day + 719'470;
  const int64_t year = FloorDiv(4 * since + 3, 1461);
  return ToDays({.year = year, .month = 3}) + since - FloorDiv(1461 * year, 4);
}

void RebaseInstants(std::span<int64_t> instants, const std::string& zone) {
  std::vector<int64_t*> old;
  for (int64_t& instant : instants) {
    if (instant < kFirstZonedMicros && instant > kOldestMicros) old.push_back(&instant);
  }
  if (old.empty()) return;
  const int64_t standard = StandardOffset(zone) * kMicrosPerSecond;
  std::vector<int64_t> seconds;
  seconds.reserve(old.size());
  for (int64_t* time : old) {
    const int64_t day = FloorDiv(*time + standard, kMicrosPerDay);
    *time += standard + (RebasedDay(day) - day) * kMicrosPerDay;
    seconds.push_back(FloorDiv(*time, kMicrosPerSecond));
  }
  const std::vector<int64_t> offsets = ZoneOffsets(zone, std::move(seconds), Clock::kLocal);
  for (size_t i = 0; i < old.size(); ++i) *old[i] -= offsets[i] * kMicrosPerSecond;
}

ArrayPtr Rebased(const ArrayPtr& array, const std::string& zone) {
  if (array->dictionary) {
    ArrayPtr codes = array->Copy();
    codes->dictionary = Rebased(array->dictionary, zone);
    return codes;
  }
  if (array->type->id() == arrow::Type::DATE32) {
    return ChangedBelow<int32_t>(array, kFirstGregorianDay, [](std::vector<int32_t>& days) {
      for (int32_t& day : days) day = static_cast<int32_t>(RebasedDay(day));
    });
  }
  const auto* type = dynamic_cast<const arrow::TimestampType*>(array->type.get());
  if (type == nullptr || type->unit() == arrow::TimeUnit::NANO) return array;
  const int64_t scale = type->unit() == arrow::TimeUnit::MILLI ? 1000 : 1;
  return ChangedBelow<int64_t>(array, kFirstZonedMicros / scale, [&](std::vector<int64_t>& times) {
    const auto is_old = [scale](int64_t time) {
      return time < kFirstZonedMicros / scale && time > kOldestMicros / scale;
    };
    std::vector<int64_t> old;
    for (const int64_t time : times) {
      if (is_old(time)) old.push_back(time * scale);
    }
    RebaseInstants(old, zone);
    auto next = old.begin();
    for (int64_t& time : times) {
      if (is_old(time)) time = *next++ / scale;
    }
  });
}

}  // namespace parshall
