#include "parshall/expr/date_pattern.h"

#include <algorithm>
#include <array>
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

/// A name in full for four letters of a pattern, and otherwise its first three.
std::string_view NameInWidth(std::string_view name, size_t width) {
  return width == 4 ? name : name.substr(0, 3);
}

std::string_view HalfName(int64_t half) { return half == 0 ? "AM" : "PM"; }

/// Takes one of the names from `first` to `last`, in any case, and gives its number or else -1.
int64_t TakeName(std::string_view& text, size_t width, std::string_view (*name_of)(int64_t),
                 int64_t first, int64_t last) {
  for (int64_t number = first; number <= last; ++number) {
    const std::string_view name = NameInWidth(name_of(number), width);
    if (!EqualsIgnoreCase(text.substr(0, name.size()), name)) continue;
    text.remove_prefix(name.size());
    return number;
  }
  return -1;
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

}  // namespace

struct DatePattern::Parts {
  bool is_lenient = false;
  /// By the letters y M d E H K a m s, to which L, k and h are brought.
  static constexpr std::string_view kFields = "yMdEHKams";
  std::array<std::optional<int64_t>, kFields.size()> fields{};
  std::string_view fraction{};
  /// The zone: as it is written if that is read leniently, and otherwise in microseconds.
  std::string_view zone{};
  int64_t offset = 0;

  int64_t Get(char letter, int64_t otherwise = 0) const {
    return fields.at(kFields.find(letter)).value_or(otherwise);
  }

  /// False if it is out of range, or the text has already said otherwise.
  bool Set(char letter, int64_t value, int64_t most) {
    if (value < 0 || value > most || Get(letter, value) != value) return false;
    fields.at(kFields.find(letter)) = value;
    return true;
  }

  CivilDate date() const {
    return {.year = Get('y', 1970), .month = Get('M', 1), .day = Get('d', 1)};
  }
  int64_t hour() const { return Get('H', Get('K') + 12 * Get('a')); }

  bool Agree() const {
    const bool is_one_hour =
        Get('K', hour() % 12) == hour() % 12 && Get('a', hour() / 12) == hour() / 12;
    return is_one_hour && IsValid(date()) &&
           (Get('E', -1) < 0 || Get('E') == Weekday(ToDays(date())));
  }

  /// False if the text does not start with such a part.
  bool Take(char letter, size_t width, std::string_view& text) {
    const auto number = [&] { return TakeNumber(text, is_lenient ? 1 : width, 2); };
    switch (letter) {
      case 'y': {
        const int64_t year = width == 2 ? TakeNumber(text, 2, 2) : TakeNumber(text, 4, 4);
        return year >= 0 && Set('y', year + (width == 2 ? 2000 : 0), 9999);
      }
      case 'M':
      case 'L':
        if (width <= 2) return Set('M', number(), 12);
        return Set('M',
                   is_lenient ? MonthNamed(TakeWhile(text, IsLetter, text.size())).value_or(-1)
                              : TakeName(text, width, MonthName, 1, 12),
                   12);
      case 'E': {
        const int64_t in_full = TakeName(text, 4, WeekdayName, 0, 6);
        return Set('E', in_full >= 0 ? in_full : TakeName(text, 3, WeekdayName, 0, 6), 6);
      }
      case 'a':
        return Set('a', TakeName(text, width, HalfName, 0, 1), 1);
      case 'h':
      case 'k': {
        const int64_t hours = letter == 'h' ? 12 : 24;
        const int64_t hour = number();
        return hour >= 1 && hour <= hours && Set(letter == 'h' ? 'K' : 'H', hour % hours, 23);
      }
      case 'H':
      case 'K':
        return Set(letter, number(), letter == 'H' ? 23 : 11);
      case 'S':
        fraction = TakeWhile(text, IsDigit, is_lenient ? text.size() : width);
        return !fraction.empty();
      case 'X':
      case 'x':
      case 'Z': {
        if (is_lenient) return !(zone = std::exchange(text, {})).empty();
        const std::optional<int64_t> taken = OffsetFormat(letter, width).Take(text);
        offset = taken.value_or(0);
        return taken.has_value();
      }
      default:
        return Set(letter, number(), 59);
    }
  }

  std::string Time() const {
    return Concat(ZeroPadded(hour(), 2), ":", ZeroPadded(Get('m'), 2), ":", ZeroPadded(Get('s'), 2),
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

DatePattern DatePattern::ToFormat(std::string_view pattern) {
  DatePattern strict(pattern, "[]{}#");
  for (const auto& [c, width] : strict.elements_) {
    const auto is_one_of = [letter = c](std::string_view letters) {
      return letters.find(letter) != std::string_view::npos;
    };
    if (width == 0 || (is_one_of("dHhKkms") && width <= 2) || (is_one_of("MLE") && width <= 4) ||
        (c == 'y' && (width == 2 || width == 4)) || (c == 'a' && width == 1) ||
        (c == 'S' && width <= 9) || OffsetFormat::Takes(c, width))
      continue;
    TypeError(Concat(Quoted(std::string(width, c)), " is not supported in a date pattern; ",
                     "yyyy, yy, up to four M, L or E, up to two d, H, h, K, k, m or s, up to "
                     "nine S, one a, and the offsets X, x and Z are"));
  }
  return strict;
}

DatePattern DatePattern::ToParse(std::string_view pattern) {
  DatePattern strict = ToFormat(pattern);
  for (const auto& [letter, width] : strict.elements_) {
    if (letter != 'E' || width == 0) continue;
    TypeError(
        "as in Spark, a date pattern can write the day of the week, E, but cannot read it; "
        "cut it off with substring or regexp_replace");
  }
  return strict;
}

DatePattern DatePattern::Lenient(std::string_view pattern) {
  const auto fail = [&](const std::string& problem) {
    TypeError(Concat("the date format ", Quoted(pattern), problem,
                     "; write it as in dd/MM/yyyy HH:mm, with the letters y M d E H h m s S a X"));
  };
  DatePattern lenient(pattern, "");
  std::string letters;
  const auto has = [&](char letter) { return letters.find(letter) != std::string::npos; };
  for (const auto& [letter, width] : lenient.elements_) {
    if (width == 0) continue;
    if (has(letter)) fail(Concat(" has ", Quoted({&letter, 1}), " twice"));
    letters += letter;
  }
  if (letters.find_first_not_of("yMdEHhmsSaX") != std::string::npos) fail(" has an unknown letter");
  if (!has('y') || !has('M') || !has('d')) fail(" lacks the year, the month or the day");
  if (has('h') != has('a')) fail(" needs both h and a, or neither");
  lenient.has_time_ = letters.find_first_not_of("yMdE") != std::string::npos;
  return lenient;
}

bool DatePattern::Take(std::string_view& text, Parts& parts) const {
  for (const auto& [letter, width] : elements_) {
    if (width > 0 ? !parts.Take(letter, width, text) : !text.starts_with(letter)) return false;
    if (width == 0) text.remove_prefix(1);
  }
  return parts.Agree();
}

std::optional<int64_t> DatePattern::Parse(std::string_view text) const {
  Parts parts;
  if (!Take(text, parts) || !text.empty()) return std::nullopt;
  int64_t time = (parts.hour() * 60 + parts.Get('m')) * 60 + parts.Get('s');
  for (size_t i = 0; i < 6; ++i)
    time = time * 10 + (i < parts.fraction.size() ? parts.fraction[i] - '0' : 0);
  return ToMicros(ToDays(parts.date()), time - parts.offset);
}

std::string DatePattern::Format(int64_t at) const {
  const int64_t time = FloorMod(at, kMicrosPerDay);
  const int64_t days = FloorDiv(at, kMicrosPerDay);
  const CivilDate date = ToCivil(days);
  const int64_t hour = time / kMicrosPerHour;
  const auto number_of = [&](char letter) {
    constexpr std::string_view kLetters = "yMLdHkKhms";
    return std::array{date.year,
                      date.month,
                      date.month,
                      date.day,
                      hour,
                      (hour + 23) % 24 + 1,
                      hour % 12,
                      (hour + 11) % 12 + 1,
                      time / kMicrosPerMinute % 60,
                      time / kMicrosPerSecond % 60}[kLetters.find(letter)];
  };
  std::string text;
  for (const auto& [letter, width] : elements_) {
    if (width == 0) {
      text += letter;
    } else if (OffsetFormat::Takes(letter, width)) {
      text += OffsetFormat(letter, width).OfUtc();
    } else if (letter == 'S') {
      text += ZeroPadded(time % kMicrosPerSecond * 1000, 9).substr(0, width);
    } else if (letter == 'y' && width == 2) {
      text += ZeroPadded(FloorMod(date.year, 100), 2);
    } else if ((letter == 'M' || letter == 'L') && width > 2) {
      text += NameInWidth(MonthName(date.month), width);
    } else if (letter == 'E') {
      text += NameInWidth(WeekdayName(Weekday(days)), width);
    } else if (letter == 'a') {
      text += HalfName(hour / 12);
    } else {
      const int64_t value = number_of(letter);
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
  *iso = FormatDate(ToDays(parts.date()));
  if (!has_time_ && cell.empty()) return true;
  const std::string time = has_time_ ? parts.Time() : FreeTime(cell);
  *iso += " " + time;
  return !time.empty() && ParseTimestamp(*iso, DateSyntax::kStrict).has_value();
}

}  // namespace parshall
