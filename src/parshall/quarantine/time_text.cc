#include "parshall/quarantine/time_text.h"

#include <arrow/array.h>
#include <arrow/compute/api_scalar.h>
#include <arrow/extension_type.h>
#include <arrow/type.h>

#include <array>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <limits>
#include <string>

#include "parshall/base/calendar.h"
#include "parshall/base/strings.h"
#include "parshall/source/parquet/logical_types.h"
#include "parshall/source/text/column.h"
#include "parshall/types/arrow_vector.h"
#include "parshall/types/to_arrow.h"

namespace parshall {
namespace {

constexpr int64_t kDaySeconds = 86'400;
/// By arrow::TimeUnit.
constexpr std::array<int64_t, 4> kTicksPerSecond = {1, 1000, 1'000'000, 1'000'000'000};

template <class Print>
ArrayPtr EachAsText(const ArrayPtr& array, Print print) {
  TextColumn column;
  Wrap(array).valid.ForEach([&](int64_t row) { column.Set(row, print(row)); });
  return column.Finish(array->length);
}

/// "26:03:04.500", which DuckDB, PostgreSQL and pandas all read as a length of time.
std::string ClockText(uint64_t ticks, arrow::TimeUnit::type unit) {
  const uint64_t per_second = kTicksPerSecond.at(unit);
  const uint64_t seconds = ticks / per_second;
  const auto padded = [](uint64_t part, size_t width) {
    return ZeroPadded(static_cast<int64_t>(part), width);
  };
  std::string clock = Concat(padded(seconds / 3600, 2), ":", padded(seconds / 60 % 60, 2), ":",
                             padded(seconds % 60, 2));
  if (per_second == 1) return clock;
  return Concat(clock, ".", padded(ticks % per_second, 3 * static_cast<size_t>(unit)));
}

std::string DurationText(int64_t ticks, arrow::TimeUnit::type unit) {
  const auto bits = static_cast<uint64_t>(ticks);
  return ticks < 0 ? "-" + ClockText(0 - bits, unit) : ClockText(bits, unit);
}

std::string IntervalText(int64_t months, int64_t days, const std::string& time) {
  return Concat(std::to_string(months), " months ", std::to_string(days), " days ", time);
}

std::string DayText(int64_t days) {
  const CivilDate date = ToCivil(days);
  return Concat(date.year < 0 ? "-" : "", ZeroPadded(std::abs(date.year), 4), "-",
                ZeroPadded(date.month, 2), "-", ZeroPadded(date.day, 2));
}

/// Arrow's text, with `print`'s for the values that are too far off for it. DuckDB stores its
/// infinities as the largest value and its negative.
template <class Value, class Print>
ArrayPtr WithFarTimes(const ArrayPtr& times, const ArrayPtr& text, int64_t per_day, Print print) {
  constexpr int64_t kNearDays = 11'000'000;
  constexpr Value kInfinity = std::numeric_limits<Value>::max();
  const auto* values = times->GetValues<Value>(1);
  const auto is_far = [&](int64_t row) {
    return values[row] / per_day > kNearDays || values[row] / per_day < -kNearDays;
  };
  bool any = false;
  Wrap(times).valid.ForEach([&](int64_t row) { any = any || is_far(row); });
  if (!any) return text;
  const arrow::StringArray near(text);
  return EachAsText(times, [&](int64_t row) -> std::string {
    if (!is_far(row)) return near.GetString(row);
    if (values[row] == kInfinity) return "infinity";
    return values[row] == -kInfinity ? "-infinity" : print(values[row]);
  });
}

/// As the type that Arrow casts, with a suffix.
ArrayPtr InUtcText(const ArrayPtr& array, const ArrowTypePtr& plain, const std::string& suffix) {
  const ArrayPtr retyped = array->Copy();
  retyped->type = plain;
  ArrayPtr text = Conform(retyped, arrow::utf8());
  if (suffix.empty()) return text;
  const arrow::compute::ReplaceSliceOptions at_end(INT32_MAX, INT32_MAX, suffix);
  return CallArrow("binary_replace_slice", {text}, &at_end);
}

ArrayPtr TimestampsAsText(const ArrayPtr& array, const arrow::TimestampType& type) {
  // In UTC: Arrow's own way with a zone is ten times slower, and needs a database of zones.
  const std::string zone = type.timezone().empty() ? "" : "Z";
  const int64_t per_day = kDaySeconds * kTicksPerSecond.at(type.unit());
  const ArrayPtr text = InUtcText(array, arrow::timestamp(type.unit()), zone);
  return WithFarTimes<int64_t>(array, text, per_day, [&](int64_t ticks) {
    return Concat(DayText(FloorDiv(ticks, per_day)), " ",
                  ClockText(FloorMod(ticks, per_day), type.unit()), zone);
  });
}

ArrayPtr ParquetTimesAsText(const ArrayPtr& array, const arrow::ExtensionType& type) {
  if (type.extension_name() == kUtcTimeExtension) {
    return InUtcText(array, type.storage_type(), "+00");
  }
  std::array<uint32_t, 3> parts{};
  if (type.extension_name() != kIntervalExtension ||
      !type.storage_type()->Equals(arrow::FixedSizeBinaryType(sizeof parts))) {
    return nullptr;
  }
  return EachAsText(array, [&](int64_t row) {
    std::memcpy(parts.data(), array->buffers[1]->data() + (array->offset + row) * sizeof parts,
                sizeof parts);
    return IntervalText(parts[0], parts[1], ClockText(parts[2], arrow::TimeUnit::MILLI));
  });
}

}  // namespace

ArrayPtr TimesAsText(const ArrayPtr& array) {
  const arrow::DataType& type = *array->type;
  switch (type.id()) {
    case arrow::Type::DATE32:
      return WithFarTimes<int32_t>(array, Conform(array, arrow::utf8()), 1, DayText);
    case arrow::Type::DATE64: {
      constexpr int64_t kPerDay = kDaySeconds * 1000;
      return WithFarTimes<int64_t>(array, Conform(array, arrow::utf8()), kPerDay,
                                   [](int64_t ticks) { return DayText(FloorDiv(ticks, kPerDay)); });
    }
    case arrow::Type::TIMESTAMP:
      return TimestampsAsText(array, static_cast<const arrow::TimestampType&>(type));
    case arrow::Type::DURATION:
      return EachAsText(array, [&](int64_t row) {
        return DurationText(array->GetValues<int64_t>(1)[row],
                            static_cast<const arrow::DurationType&>(type).unit());
      });
    case arrow::Type::INTERVAL_MONTH_DAY_NANO:
      return EachAsText(array, [&](int64_t row) {
        const auto [months, days, nanos] =
            array->GetValues<arrow::MonthDayNanoIntervalType::c_type>(1)[row];
        return IntervalText(months, days, DurationText(nanos, arrow::TimeUnit::NANO));
      });
    case arrow::Type::EXTENSION:
      return ParquetTimesAsText(array, static_cast<const arrow::ExtensionType&>(type));
    default:
      return nullptr;
  }
}

}  // namespace parshall
