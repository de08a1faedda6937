#include "parshall/base/zone_file.h"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <fstream>
#include <string>
#include <utility>

#include "parshall/base/calendar.h"
#include "parshall/base/number.h"
#include "parshall/base/strings.h"

namespace parshall {
namespace {

constexpr int64_t kZoneHour = 3600;
constexpr int64_t kZoneDay = 24 * kZoneHour;

/// The rule that ends a file, in the form of POSIX's TZ: CET-1CEST,M3.5.0,M10.5.0/3.
class ZoneRule {
 public:
  explicit ZoneRule(std::string_view text) : rest_(text) {}

  /// Adds the changes that follow those of the file. False if the rule is malformed.
  bool Extend(ZoneHistory* history) {
    if (rest_.empty()) return true;
    SkipName();
    const int64_t winter = -Time();
    if (rest_.empty()) return is_valid_;
    SkipName();
    const int64_t summer = rest_.starts_with(',') ? winter + kZoneHour : -Time();
    const Day start = ReadDay();
    const Day end = ReadDay();
    if (!is_valid_ || !rest_.empty()) return false;

    const int64_t last = history->changes.empty() ? 0 : history->changes.back();
    const int64_t first_year = ToCivil(FloorDiv(last, kZoneDay)).year;
    for (int64_t year = first_year; year <= first_year + 402; ++year) {
      std::array changes = {std::pair(start.In(year) - winter, summer),
                            std::pair(end.In(year) - summer, winter)};
      std::ranges::sort(changes);
      for (const auto& [at, offset] : changes) {
        if (at <= last) continue;
        history->changes.push_back(at);
        history->offsets.push_back(offset);
      }
    }
    history->repeats_from = ToDays({.year = first_year + 2}) * kZoneDay;
    return true;
  }

 private:
  /// A weekday in a week of a month, where the fifth is the last, or else a day of the year.
  struct Day {
    int64_t month = 0;
    int64_t week = 0;
    int64_t day = 0;
    bool skips_leap_day = false;
    int64_t time = 2 * kZoneHour;

    /// What the clocks read then.
    int64_t In(int64_t year) const {
      const int64_t first = ToDays({.year = year, .month = std::max<int64_t>(month, 1)});
      int64_t later = day;
      if (skips_leap_day && (day < 60 || DaysInMonth(year, 2) == 28)) --later;
      if (month > 0) {
        later = FloorMod(day - 1 - Weekday(first), 7) + 7 * (week - 1);
        if (later >= DaysInMonth(year, month)) later -= 7;
      }
      return (first + later) * kZoneDay + time;
    }
  };

  bool Skip(char mark) {
    const bool found = rest_.starts_with(mark);
    if (found) rest_.remove_prefix(1);
    return found;
  }
  void Expect(char mark) { is_valid_ &= Skip(mark); }
  std::string_view Until(size_t end) {
    const std::string_view taken = rest_.substr(0, end);
    rest_.remove_prefix(taken.size());
    return taken;
  }

  void SkipName() {
    const bool is_quoted = Skip('<');
    Until(rest_.find_first_of(is_quoted ? ">" : "+-,0123456789"));
    if (is_quoted) Expect('>');
  }

  int64_t Number(int64_t least, int64_t most) {
    const int64_t number = ParseInteger(Until(rest_.find_first_not_of("0123456789"))).value_or(-1);
    is_valid_ &= number >= least && number <= most;
    return std::clamp(number, least, most);
  }

  int64_t Time() {
    const int64_t sign = !Skip('+') && Skip('-') ? -1 : 1;
    int64_t seconds = Number(0, 167) * kZoneHour;
    for (const int64_t unit : {60, 1}) seconds += Skip(':') ? Number(0, 59) * unit : 0;
    return sign * seconds;
  }

  Day ReadDay() {
    Day day;
    Expect(',');
    if (Skip('M')) {
      day.month = Number(1, 12);
      Expect('.');
      day.week = Number(1, 5);
      Expect('.');
      day.day = Number(0, 6);
    } else {
      day.skips_leap_day = Skip('J');
      day.day = Number(0, 365);
    }
    if (Skip('/')) day.time = Time();
    return day;
  }

  std::string_view rest_;
  bool is_valid_ = true;
};

uint64_t BigEndianAt(std::string_view bytes, size_t at, size_t width) {
  uint64_t value = 0;
  for (const char byte : bytes.substr(at, width)) value = value << 8 | static_cast<uint8_t>(byte);
  return value;
}

/// A file has its data twice, first with times of 4 bytes and then of 8.
struct ZoneBlock {
  static constexpr size_t kHeader = 44;
  static constexpr size_t kTypeWidth = 6;

  static std::optional<ZoneBlock> Take(std::string_view& bytes, size_t time_width) {
    if (bytes.size() < kHeader || !bytes.starts_with("TZif")) return std::nullopt;
    const auto count = [&](size_t index) { return BigEndianAt(bytes, 20 + 4 * index, 4); };
    const ZoneBlock block{.data = bytes.substr(kHeader), .changes = count(3), .types = count(4)};
    const size_t size = block.changes * (time_width + 1) + block.types * kTypeWidth + count(5) +
                        count(0) + count(1);
    const bool counts_leap_seconds = count(2) != 0;
    if (size > block.data.size() || block.types == 0 || counts_leap_seconds) return std::nullopt;
    bytes = block.data.substr(size);
    return block;
  }

  std::string_view data;
  size_t changes;
  size_t types;
};

std::optional<ZoneHistory> ParseZoneFile(std::string_view bytes) {
  constexpr int64_t kFarthest = int64_t{1} << 60;
  const auto block = ZoneBlock::Take(bytes, 4) ? ZoneBlock::Take(bytes, 8) : std::nullopt;
  if (!block || !bytes.ends_with('\n')) return std::nullopt;
  const auto offset_of = [&](size_t type) -> int64_t {
    const size_t at = 9 * block->changes + ZoneBlock::kTypeWidth * type;
    return static_cast<int32_t>(BigEndianAt(block->data, at, 4));
  };
  ZoneHistory history{.offsets = {offset_of(0)}};
  for (size_t i = 0; i < block->changes; ++i) {
    const auto at = static_cast<int64_t>(BigEndianAt(block->data, 8 * i, 8));
    const size_t type = BigEndianAt(block->data, 8 * block->changes + i, 1);
    if (type >= block->types || at < -kFarthest || at > kFarthest) return std::nullopt;
    history.changes.push_back(at);
    history.offsets.push_back(offset_of(type));
  }
  if (!ZoneRule(Trim(bytes)).Extend(&history)) return std::nullopt;
  return history;
}

}  // namespace

std::optional<ZoneHistory> ReadZoneFile(std::string_view region) {
  constexpr size_t kLargest = 64 << 10;
  const char* chosen = std::getenv("TZDIR");  // NOLINT(concurrency-mt-unsafe)
  const bool is_chosen = chosen != nullptr && *chosen != '\0';
  std::ifstream file(Concat(is_chosen ? chosen : "/usr/share/zoneinfo", "/", region),
                     std::ios::binary);
  if (!file) return std::nullopt;
  std::string bytes(kLargest, '\0');
  file.read(bytes.data(), kLargest);
  bytes.resize(file.gcount());
  return ParseZoneFile(bytes);
}

}  // namespace parshall
