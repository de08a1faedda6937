#include "parshall/expr/date_pattern.h"

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "parshall/base/calendar.h"
#include "parshall/base/number.h"
#include "parshall/base/strings.h"
#include "parshall/types/type.h"

namespace parshall {
namespace {

std::string_view TakeWhile(std::string_view& text, bool (*fits)(char), size_t most) {
  size_t length = 0;
  while (length < std::min(most, text.size()) && fits(text[length])) ++length;
  const std::string_view taken = text.substr(0, length);
  text.remove_prefix(length);
  return taken;
}

/// Gives -1 if there is no number.
int64_t TakeNumber(std::string_view& text, size_t fewest, size_t most) {
  const std::string_view digits = TakeWhile(text, IsDigit, most);
  return digits.size() < fewest ? -1 : ParseInteger(digits).value_or(-1);
}

/// The letters X, x and Z, as Java reads them.
class OffsetFormat {
 public:
  OffsetFormat(char letter, size_t width)
      : width_(letter == 'Z' && width < 5 ? 2 : width),
        has_z_(letter == 'X' || (letter == 'Z' && width == 5)) {}

  static bool Takes(char letter, size_t width) {
    return width <= 5 && (letter == 'X' || letter == 'x' || (letter == 'Z' && width != 4));
  }

  std::string_view OfUtc() const {
    if (has_z_) return "Z";
    return width_ == 1 ? "+00" : (has_colons() ? "+00:00" : "+0000");
  }

  /// Takes it from the start of the text, and gives its microseconds.
  std::optional<int64_t> Take(std::string_view& text) const {
    if (has_z_ && (text.starts_with('Z') || text.starts_with('z'))) {
      text.remove_prefix(1);
      return 0;
    }
    const int64_t sign = text.starts_with('-') ? -1 : 1;
    const std::optional<int64_t> hours = TakePart(text, sign < 0 ? "-" : "+");
    const std::string_view separator = has_colons() ? ":" : "";
    const std::optional<int64_t> minutes = hours ? TakePart(text, separator) : std::nullopt;
    if (!hours || (!minutes && width_ > 1)) return std::nullopt;
    const int64_t seconds = width_ > 3 ? TakePart(text, separator).value_or(0) : 0;
    const int64_t offset = ((*hours * 60 + minutes.value_or(0)) * 60 + seconds) * kMicrosPerSecond;
    return offset <= 18 * kMicrosPerHour ? std::optional(sign * offset) : std::nullopt;
  }

 private:
  bool has_colons() const { return width_ == 3 || width_ == 5; }

  static std::optional<int64_t> TakePart(std::string_view& text, std::string_view before) {
    if (!text.starts_with(before) || text.size() < before.size() + 2) return std::nullopt;
    const std::string_view digits = text.substr(before.size(), 2);
    if (!std::ranges::all_of(digits, IsDigit) || digits[0] > '5') return std::nullopt;
    text.remove_prefix(before.size() + 2);
    return ParseInteger(digits);
  }

  size_t width_;
  bool has_z_;
};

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

}  // namespace

struct DatePattern::Parts {
  bool is_lenient = false;
  CivilDate date;
  int64_t hour = 0;
  int64_t minute = 0;
  int64_t second = 0;
  std::string_view fraction;
  std::string_view half;
  /// The zone: as it is written if that is read leniently, and otherwise in microseconds.
  std::string_view zone;
  int64_t offset = 0;

  int64_t& NumberOf(char letter) {
    if (letter == 'y') return date.year;
    if (letter == 'M') return date.month;
    if (letter == 'd') return date.day;
    return letter == 'm' ? minute : (letter == 's' ? second : hour);
  }

  /// False if the text does not start with such a part.
  bool Take(char letter, size_t width, std::string_view& text) {
    switch (letter) {
      case 'y':
        date.year = width == 2 ? TakeNumber(text, 2, 2) : TakeNumber(text, 4, 4);
        if (date.year < 0) return false;
        date.year += width == 2 ? 2000 : 0;
        return true;
      case 'S':
        fraction = TakeWhile(text, IsDigit, is_lenient ? text.size() : width);
        return !fraction.empty();
      case 'a':
        half = TakeWhile(text, IsLetter, 2);
        return !half.empty();
      case 'X':
      case 'x':
      case 'Z': {
        if (is_lenient) return !(zone = std::exchange(text, {})).empty();
        const std::optional<int64_t> taken = OffsetFormat(letter, width).Take(text);
        offset = taken.value_or(0);
        return taken.has_value();
      }
      default:
        int64_t& number = NumberOf(letter);
        number = letter == 'M' && width > 2
                     ? MonthNamed(TakeWhile(text, IsLetter, text.size())).value_or(-1)
                     : TakeNumber(text, is_lenient ? 1 : width, 2);
        return number >= 0;
    }
  }

  std::string Time() const {
    const int64_t of_day = half.empty() ? hour : OnLongClock(hour, half);
    if (of_day < 0) return {};
    return Concat(ZeroPadded(of_day, 2), ":", ZeroPadded(minute, 2), ":", ZeroPadded(second, 2),
                  fraction.empty() ? "" : ".", fraction, zone);
  }
};

DatePattern::DatePattern(std::string_view pattern, std::string_view reserved) {
  bool quoted = false;
  for (size_t at = 0; at < pattern.size();) {
    const char c = pattern[at];
    const size_t run = std::min(pattern.find_first_not_of(c, at), pattern.size()) - at;
    if (c == '\'' && run == 1) {
      quoted = !quoted;
      ++at;
    } else if (quoted || !(IsLetter(c) || reserved.find(c) != std::string_view::npos)) {
      elements_.push_back({.letter = c});
      at += c == '\'' ? 2 : 1;
    } else {
      elements_.push_back({.letter = c, .width = run});
      at += run;
    }
  }
}

DatePattern DatePattern::Strict(std::string_view pattern) {
  DatePattern strict(pattern, "[]{}#");
  for (const auto& [c, width] : strict.elements_) {
    const bool is_small = std::string_view("MdHms").find(c) != std::string_view::npos;
    if (width == 0 || (is_small && width <= 2) || (c == 'y' && (width == 2 || width == 4)) ||
        (c == 'S' && width <= 9) || OffsetFormat::Takes(c, width))
      continue;
    TypeError(Concat(Quoted(std::string(width, c)), " is not supported in a date pattern; ",
                     "yyyy, yy, M, MM, d, dd, H, HH, m, mm, s, ss, up to nine S, and the "
                     "offsets X, x and Z are"));
  }
  return strict;
}

DatePattern DatePattern::Lenient(std::string_view pattern) {
  const auto fail = [&](const std::string& problem) {
    TypeError(Concat("the date format ", Quoted(pattern), problem,
                     "; write it as in dd/MM/yyyy HH:mm, with the letters y M d H h m s S a X"));
  };
  DatePattern lenient(pattern, "");
  std::string letters;
  const auto has = [&](char letter) { return letters.find(letter) != std::string::npos; };
  for (const auto& [letter, width] : lenient.elements_) {
    if (width == 0) continue;
    if (has(letter)) fail(Concat(" has ", Quoted({&letter, 1}), " twice"));
    letters += letter;
  }
  if (letters.find_first_not_of("yMdHhmsSaX") != std::string::npos) fail(" has an unknown letter");
  if (!has('y') || !has('M') || !has('d')) fail(" lacks the year, the month or the day");
  if (has('h') != has('a')) fail(" needs both h and a, or neither");
  lenient.has_time_ = letters.size() > 3;
  return lenient;
}

bool DatePattern::Take(std::string_view& text, Parts& parts) const {
  for (const auto& [letter, width] : elements_) {
    if (width > 0 ? !parts.Take(letter, width, text) : !text.starts_with(letter)) return false;
    if (width == 0) text.remove_prefix(1);
  }
  return IsValid(parts.date);
}

std::optional<int64_t> DatePattern::Parse(std::string_view text) const {
  Parts parts;
  if (!Take(text, parts) || !text.empty() || parts.hour > 23 || parts.minute > 59 ||
      parts.second > 59)
    return std::nullopt;
  int64_t time = (parts.hour * 60 + parts.minute) * 60 + parts.second;
  for (size_t i = 0; i < 6; ++i)
    time = time * 10 + (i < parts.fraction.size() ? parts.fraction[i] - '0' : 0);
  return ToMicros(ToDays(parts.date), time - parts.offset);
}

std::string DatePattern::Format(int64_t at) const {
  const int64_t time = FloorMod(at, kMicrosPerDay);
  Parts parts{.date = ToCivil(FloorDiv(at, kMicrosPerDay)),
              .hour = time / kMicrosPerHour,
              .minute = time / kMicrosPerMinute % 60,
              .second = time / kMicrosPerSecond % 60};
  std::string text;
  for (const auto& [letter, width] : elements_) {
    if (width == 0) {
      text += letter;
    } else if (OffsetFormat::Takes(letter, width)) {
      text += OffsetFormat(letter, width).OfUtc();
    } else if (letter == 'S') {
      text += ZeroPadded(time % kMicrosPerSecond * 1000, 9).substr(0, width);
    } else if (letter == 'y' && width == 2) {
      text += ZeroPadded(FloorMod(parts.date.year, 100), 2);
    } else {
      const int64_t value = parts.NumberOf(letter);
      text +=
          Concat(value < 0 ? "-" : (value > 9999 ? "+" : ""), ZeroPadded(std::abs(value), width));
    }
  }
  return text;
}

bool DatePattern::ToIso(std::string_view cell, std::string* iso) const {
  cell = Trim(cell);
  Parts parts{.is_lenient = true};
  if (!Take(cell, parts) || (!cell.empty() && (has_time_ || IsDigit(cell[0])))) return false;
  *iso = FormatDate(ToDays(parts.date));
  if (!has_time_ && cell.empty()) return true;
  const std::string time = has_time_ ? parts.Time() : FreeTime(cell);
  *iso += " " + time;
  return !time.empty() && ParseTimestamp(*iso, DateSyntax::kStrict).has_value();
}

}  // namespace parshall
