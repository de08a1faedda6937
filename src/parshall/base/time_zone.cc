#include "parshall/base/time_zone.h"

#include <algorithm>
#include <array>
#include <map>
#include <mutex>
#include <optional>
#include <utility>

#include "parshall/base/calendar.h"
#include "parshall/base/error.h"
#include "parshall/base/number.h"
#include "parshall/base/per_process.h"
#include "parshall/base/strings.h"

namespace parshall {
namespace {

/// What java.time.ZoneId.SHORT_IDS makes of a name.
std::string_view WithoutShortId(std::string_view name) {
  static const std::map<std::string_view, std::string_view> kShortIds = {
      {"ACT", "Australia/Darwin"},
      {"AET", "Australia/Sydney"},
      {"AGT", "America/Argentina/Buenos_Aires"},
      {"ART", "Africa/Cairo"},
      {"AST", "America/Anchorage"},
      {"BET", "America/Sao_Paulo"},
      {"BST", "Asia/Dhaka"},
      {"CAT", "Africa/Harare"},
      {"CNT", "America/St_Johns"},
      {"CST", "America/Chicago"},
      {"CTT", "Asia/Shanghai"},
      {"EAT", "Africa/Addis_Ababa"},
      {"ECT", "Europe/Paris"},
      {"EST", "-05:00"},
      {"HST", "-10:00"},
      {"IET", "America/Indiana/Indianapolis"},
      {"IST", "Asia/Kolkata"},
      {"JST", "Asia/Tokyo"},
      {"MIT", "Pacific/Apia"},
      {"MST", "-07:00"},
      {"NET", "Asia/Yerevan"},
      {"NST", "Pacific/Auckland"},
      {"PLT", "Asia/Karachi"},
      {"PNT", "America/Phoenix"},
      {"PRT", "America/Puerto_Rico"},
      {"PST", "America/Los_Angeles"},
      {"SST", "Pacific/Guadalcanal"},
      {"VST", "Asia/Ho_Chi_Minh"}};
  const auto found = kShortIds.find(name);
  return found == kShortIds.end() ? name : found->second;
}

/// The offset of a zone such as UTC, +08:00 or GMT+8, which needs no database.
std::optional<int64_t> FixedZoneOffset(std::string_view name) {
  if (name == "Z" || name == "Etc/UTC" || name == "Etc/GMT") return 0;
  for (const std::string_view prefix : {"UTC", "GMT", "UT"}) {
    if (name == prefix) return 0;
    if (!name.starts_with(prefix)) continue;
    name.remove_prefix(prefix.size());
    break;
  }
  if (!name.starts_with('+') && !name.starts_with('-')) return std::nullopt;
  std::string digits(name.substr(1));
  if (digits.size() == 1 || digits.find(':') == 1) digits.insert(0, "0");
  if (digits.size() == 4 && digits[2] == ':') digits.insert(3, "0");
  if (digits.size() == 8 && digits[2] == ':' && digits[5] == ':') digits.erase(5, 1).erase(2, 1);
  if (digits.size() == 5 && digits[2] == ':') digits.erase(2, 1);
  if (digits.empty() || digits.size() > 6 || digits.size() % 2 != 0 ||
      !std::ranges::all_of(digits, IsDigit)) {
    return std::nullopt;
  }
  digits.resize(6, '0');
  const int64_t number = ParseInteger(digits).value_or(0);
  if (number > 180'000 || digits[2] > '5' || digits[4] > '5') return std::nullopt;
  const int64_t seconds = number / 10'000 * 3600 + number / 100 % 100 * 60 + number % 100;
  return name[0] == '-' ? -seconds : seconds;
}

/// A name may come from the data, so it must not lead out of the folder of zones, nor to the files
/// there that are no regions, such as localtime.
bool MayNameRegion(std::string_view name) {
  constexpr size_t kLongest = 64;
  const auto is_allowed = [](char c) {
    return IsLetter(c) || IsDigit(c) || c == '/' || c == '_' || c == '+' || c == '-';
  };
  return !name.empty() && name.size() <= kLongest && name[0] >= 'A' && name[0] <= 'Z' &&
         std::ranges::all_of(name, is_allowed) && name.find("//") == std::string_view::npos &&
         name != "Factory";
}

struct ReadRegions {
  std::mutex mutex;
  std::map<std::string, std::shared_ptr<const TimeZone>, std::less<>> by_name;
};

}  // namespace

std::shared_ptr<const TimeZone> TimeZone::Find(std::string_view name) {
  name = WithoutShortId(name);
  if (const std::optional<int64_t> offset = FixedZoneOffset(name)) {
    return std::make_shared<const TimeZone>(ZoneHistory{.offsets = {*offset}});
  }
  if (!MayNameRegion(name)) return nullptr;
  ReadRegions& regions = PerProcess<ReadRegions>();
  const std::scoped_lock lock(regions.mutex);
  if (const auto found = regions.by_name.find(name); found != regions.by_name.end()) {
    return found->second;
  }
  std::optional<ZoneHistory> history = ReadZoneFile(name);
  if (!history) return nullptr;
  return regions.by_name[std::string(name)] = std::make_shared<const TimeZone>(std::move(*history));
}

std::shared_ptr<const TimeZone> TimeZone::Named(std::string_view name) {
  if (std::shared_ptr<const TimeZone> zone = Find(name)) return zone;
  throw Error(ErrorKind::kSuite, Concat("this machine knows no timezone ", Quoted(name),
                                        "; write one like Europe/Berlin or +05:30"));
}

TimeZone::TimeZone(ZoneHistory history)
    : history_(std::move(history)), local_changes_(history_.changes) {
  for (size_t i = 0; i < local_changes_.size(); ++i) {
    local_changes_[i] += std::max(history_.offsets[i], history_.offsets[i + 1]);
  }
}

int64_t TimeZone::Lookup(const std::vector<int64_t>& changes, int64_t time) const {
  if (const auto& start = history_.repeats_from; start && time > *start) {
    time = *start + (time - *start) % ZoneHistory::kCycle;
  }
  return history_.offsets[std::ranges::upper_bound(changes, time) - changes.begin()];
}

}  // namespace parshall
