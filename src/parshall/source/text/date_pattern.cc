#include "parshall/source/text/date_pattern.h"

#include <algorithm>
#include <array>
#include <optional>

#include "parshall/base/calendar.h"
#include "parshall/base/error.h"
#include "parshall/base/number.h"
#include "parshall/base/strings.h"

namespace parshall {
namespace {

std::string_view TakeWhile(std::string_view& text, bool (*fits)(char), size_t most) {
  size_t length = 0;
  while (length < std::min(most, text.size()) && fits(text[length])) ++length;
  const std::string_view taken = text.substr(0, length);
  text.remove_prefix(length);
  return taken;
}

/// These give -1 for what is not there.
int64_t TakeNumber(std::string_view& text, size_t fewest, size_t most) {
  const std::string_view digits = TakeWhile(text, IsDigit, most);
  return digits.size() < fewest ? -1 : ParseInteger(digits).value_or(-1);
}

int64_t TakeMonthName(std::string_view& text) {
  constexpr std::array<std::string_view, 12> kNames = {
      "january", "february", "march",     "april",   "may",      "june",
      "july",    "august",   "september", "october", "november", "december"};
  const std::string word = Lower(TakeWhile(text, IsLetter, text.size()));
  const auto* name =
      std::ranges::find_if(kNames, [&](auto full) { return full.starts_with(word); });
  return word.size() < 3 || name == kNames.end() ? -1 : name - kNames.begin() + 1;
}

/// The hour of the day for an hour that AM or PM follows.
int64_t OnLongClock(int64_t hour, std::string_view half) {
  const bool late = EqualsIgnoreCase(half, "pm");
  if (hour < 1 || hour > 12 || (!late && !EqualsIgnoreCase(half, "am"))) return -1;
  return hour % 12 + (late ? 12 : 0);
}

/// A time such as 9:05 PM that follows a date, on the 24-hour clock.
std::string FreeTime(std::string_view text) {
  if (text.starts_with(',') || text.starts_with('T')) text.remove_prefix(1);
  text = Trim(text);
  int64_t hour = TakeNumber(text, 1, 2);
  if (text.size() > 2 && (text.back() | 0x20) == 'm') {
    hour = OnLongClock(hour, text.substr(text.size() - 2));
    text = Trim(text.substr(0, text.size() - 2));
  }
  return hour < 0 || !text.starts_with(':') ? "" : Concat(ZeroPadded(hour, 2), text);
}

struct Parts {
  CivilDate date;
  int64_t hour = 0;
  int64_t minute = 0;
  int64_t second = 0;
  std::string_view fraction;
  std::string_view half;
  std::string_view zone;

  /// False if the text does not start with such a part.
  bool Take(char letter, size_t width, std::string_view& text) {
    switch (letter) {
      case 'y':
        date.year = width == 2 ? TakeNumber(text, 2, 2) : TakeNumber(text, 4, 4);
        if (date.year < 0) return false;
        date.year += width == 2 ? 2000 : 0;
        return true;
      case 'M':
        date.month = width > 2 ? TakeMonthName(text) : TakeNumber(text, 1, 2);
        return date.month > 0;
      case 'S':
        fraction = TakeWhile(text, IsDigit, text.size());
        return !fraction.empty();
      case 'a':
        half = TakeWhile(text, IsLetter, 2);
        return !half.empty();
      case 'X':
        std::swap(zone, text);
        return !zone.empty();
      default:
        int64_t& part =
            letter == 'd' ? date.day : (letter == 'm' ? minute : (letter == 's' ? second : hour));
        part = TakeNumber(text, 1, 2);
        return part >= 0;
    }
  }

  std::string Time() const {
    const int64_t of_day = half.empty() ? hour : OnLongClock(hour, half);
    if (of_day < 0) return {};
    return Concat(ZeroPadded(of_day, 2), ":", ZeroPadded(minute, 2), ":", ZeroPadded(second, 2),
                  fraction.empty() ? "" : ".", fraction, zone);
  }
};

}  // namespace

DatePattern::DatePattern(std::string_view pattern) {
  const auto fail = [&](const std::string& problem) {
    throw Error(ErrorKind::kSuite,
                Concat("the date format ", Quoted(pattern), problem,
                       "; write it as in dd/MM/yyyy HH:mm, with the letters y M d H h m s S a X"));
  };
  std::string letters;
  bool quoted = false;
  for (const char c : pattern) {
    if (c == '\'') {
      quoted = !quoted;
    } else if (quoted || !IsLetter(c)) {
      pieces_.push_back({.letter = c});
    } else if (!pieces_.empty() && pieces_.back().letter == c && pieces_.back().width > 0) {
      ++pieces_.back().width;
    } else {
      if (letters.find(c) != std::string::npos) fail(Concat(" has ", Quoted({&c, 1}), " twice"));
      letters += c;
      pieces_.push_back({.letter = c, .width = 1});
    }
  }
  const auto has = [&](char letter) { return letters.find(letter) != std::string::npos; };
  if (letters.find_first_not_of("yMdHhmsSaX") != std::string::npos) fail(" has an unknown letter");
  if (!has('y') || !has('M') || !has('d')) fail(" lacks the year, the month or the day");
  if (has('h') != has('a')) fail(" needs both h and a, or neither");
  has_time_ = letters.size() > 3;
}

bool DatePattern::ToIso(std::string_view cell, std::string* iso) const {
  cell = Trim(cell);
  Parts parts;
  for (const auto& [letter, width] : pieces_) {
    if (width > 0 ? !parts.Take(letter, width, cell) : !cell.starts_with(letter)) return false;
    if (width == 0) cell.remove_prefix(1);
  }
  if (!IsValid(parts.date) || (!cell.empty() && (has_time_ || IsDigit(cell[0])))) return false;
  *iso = FormatDate(ToDays(parts.date));
  if (!has_time_ && cell.empty()) return true;
  const std::string time = has_time_ ? parts.Time() : FreeTime(cell);
  *iso += " " + time;
  return !time.empty() && ParseTimestamp(*iso, DateSyntax::kStrict).has_value();
}

}  // namespace parshall
