// Dates and times to and from text, by the numeric letters of Spark's datetime patterns.

#include <algorithm>
#include <array>

#include "parshall/base/calendar.h"
#include "parshall/base/strings.h"
#include "parshall/expr/cast.h"
#include "parshall/expr/cells/cells.h"
#include "parshall/expr/kernel.h"
#include "parshall/expr/registry.h"

namespace parshall {
namespace {

/// The letters X, x and Z, as Java reads them.
class OffsetFormat {
 public:
  OffsetFormat(char letter, size_t width)
      : width_(letter == 'Z' && width < 5 ? 2 : width),
        has_z_(letter == 'X' || (letter == 'Z' && width == 5)) {}

  static bool Takes(char letter, size_t width) {
    return width <= 5 && (letter == 'X' || letter == 'x' || (letter == 'Z' && width != 4));
  }

  Text OfUtc() const {
    if (has_z_) return "Z";
    return width_ == 1 ? "+00" : (has_colons() ? "+00:00" : "+0000");
  }

  /// Takes it from the start of the text, and gives its microseconds.
  std::optional<int64_t> Take(Text& text) const {
    if (has_z_ && (text.starts_with('Z') || text.starts_with('z'))) {
      text.remove_prefix(1);
      return 0;
    }
    const int64_t sign = text.starts_with('-') ? -1 : 1;
    const std::optional<int64_t> hours = TakePart(text, sign < 0 ? "-" : "+");
    const Text separator = has_colons() ? ":" : "";
    const std::optional<int64_t> minutes = hours ? TakePart(text, separator) : std::nullopt;
    if (!hours || (!minutes && width_ > 1)) return std::nullopt;
    const int64_t seconds = width_ > 3 ? TakePart(text, separator).value_or(0) : 0;
    const int64_t offset = ((*hours * 60 + minutes.value_or(0)) * 60 + seconds) * kMicrosPerSecond;
    return offset <= 18 * kMicrosPerHour ? std::optional(sign * offset) : std::nullopt;
  }

 private:
  bool has_colons() const { return width_ == 3 || width_ == 5; }

  static std::optional<int64_t> TakePart(Text& text, Text before) {
    if (!text.starts_with(before) || text.size() < before.size() + 2) return std::nullopt;
    const Text digits = text.substr(before.size(), 2);
    if (!std::ranges::all_of(digits, IsDigit) || digits[0] > '5') return std::nullopt;
    text.remove_prefix(before.size() + 2);
    return ParseInteger(digits);
  }

  size_t width_;
  bool has_z_;
};

class DateFormat {
 public:
  explicit DateFormat(Text pattern) {
    bool quoted = false;
    for (size_t at = 0; at < pattern.size();) {
      const char c = pattern[at];
      const size_t run = std::min(pattern.find_first_not_of(c, at), pattern.size()) - at;
      if (c == '\'' && run == 1) {
        quoted = !quoted;
        ++at;
      } else if (quoted || !(IsLetter(c) || Text("[]{}#").find(c) != Text::npos)) {
        pieces_.push_back({.literal = c});
        at += c == '\'' ? 2 : 1;
      } else if (OffsetFormat::Takes(c, run)) {
        pieces_.push_back({.offset = OffsetFormat(c, run)});
        at += run;
      } else {
        const size_t field = kLetters.find(c);
        if (field == Text::npos || (c == 'y' ? run != 2 && run != 4 : run > (c == 'S' ? 9U : 2U))) {
          TypeError(Concat(Quoted(pattern.substr(at, run)), " is not supported in a date pattern; ",
                           "yyyy, yy, M, MM, d, dd, H, HH, m, mm, s, ss, up to nine S, and the "
                           "offsets X, x and Z are"));
        }
        pieces_.push_back({.field = field, .width = run});
        at += run;
      }
    }
  }

  std::string Format(int64_t at) const {
    const CivilDate date = ToCivil(FloorDiv(at, kMicrosPerDay));
    const int64_t time = FloorMod(at, kMicrosPerDay);
    const Fields fields = {date.year,
                           date.month,
                           date.day,
                           time / kMicrosPerHour,
                           time / kMicrosPerMinute % 60,
                           time / kMicrosPerSecond % 60,
                           time % kMicrosPerSecond};
    std::string text;
    for (const Piece& piece : pieces_) {
      if (piece.offset) {
        text += piece.offset->OfUtc();
      } else if (piece.width == 0) {
        text += piece.literal;
      } else if (piece.field == kFraction) {
        text += ZeroPadded(fields[kFraction] * 1000, 9).substr(0, piece.width);
      } else if (piece.field == kYear && piece.width == 2) {
        text += ZeroPadded(FloorMod(date.year, 100), 2);
      } else {
        const int64_t value = fields[piece.field];
        text += Concat(value < 0 ? "-" : (value > 9999 ? "+" : ""),
                       ZeroPadded(std::abs(value), piece.width));
      }
    }
    return text;
  }

  std::optional<int64_t> Parse(Text text) const {
    Fields fields = {1970, 1, 1, 0, 0, 0, 0};
    int64_t offset = 0;
    for (const Piece& piece : pieces_) {
      if (piece.offset) {
        const std::optional<int64_t> taken = piece.offset->Take(text);
        if (!taken) return std::nullopt;
        offset = *taken;
        continue;
      }
      size_t length = 1;
      if (piece.width == 0) {
        if (!text.starts_with(piece.literal)) return std::nullopt;
      } else {
        const bool fraction = piece.field == kFraction;
        const size_t digits = std::min(text.find_first_not_of("0123456789"), text.size());
        length = std::min(digits, fraction ? piece.width : std::max<size_t>(piece.width, 2));
        if (length < (fraction ? 1 : piece.width)) return std::nullopt;
        int64_t value = ParseInteger(text.substr(0, length)).value_or(0);
        if (fraction)
          value = static_cast<int64_t>(value * PowerOfTen(9 - static_cast<int>(length)) / 1000);
        fields[piece.field] = piece.field == kYear && piece.width == 2 ? value + 2000 : value;
      }
      text.remove_prefix(length);
    }
    const auto [year, month, day, hour, minute, second, micros] = fields;
    const CivilDate date{.year = year, .month = month, .day = day};
    if (!text.empty() || !IsValid(date) || hour > 23 || minute > 59 || second > 59)
      return std::nullopt;
    return ToMicros(ToDays(date),
                    ((hour * 60 + minute) * 60 + second) * kMicrosPerSecond + micros - offset);
  }

 private:
  static constexpr Text kLetters = "yMdHmsS";
  static constexpr size_t kYear = 0;
  static constexpr size_t kFraction = 6;
  using Fields = std::array<int64_t, kLetters.size()>;

  /// An offset, a field, or with no width a literal character.
  struct Piece {
    size_t field = 0;
    size_t width = 0;
    char literal = 0;
    std::optional<OffsetFormat> offset{};
  };
  std::vector<Piece> pieces_;
};

const Expr* ParseTime(ExprPool& pool, const Exprs& args, Kind kind, bool null_on_failure) {
  if (args.size() == 1 || (args[0]->type.is_datetime() && !IsCells(args[0]))) {
    return (null_on_failure ? TryCast : Cast)(pool, args[0], kind);
  }
  const std::optional<std::string> pattern = ConstantText(args[1], "the date pattern");
  if (!pattern) return pool.Literal({}, kind);
  const Failure failure{"not a date in that pattern", IsCells(args[0])};
  const Expr* parsed =
      CallWith(pool, "to_timestamp " + *pattern, {Kind::kString}, Kind::kTimestamp, {args[0]},
               RowKernel<int64_t, Text>([failure, format = DateFormat(*pattern)](Text text) {
                 return Outcome<int64_t>(format.Parse(text), failure);
               }));
  return Cast(pool, null_on_failure ? NullOnFailure(pool, parsed) : parsed, kind);
}

const Expr* FormatTime(ExprPool& pool, const Exprs& args) {
  const std::optional<std::string> pattern = ConstantText(args[1], "the date pattern");
  if (!pattern) return pool.Literal({}, Kind::kString);
  return CallWith(pool, "date_format " + *pattern, {Kind::kTimestamp}, Kind::kString, {args[0]},
                  RowKernel<std::string, int64_t>(
                      [format = DateFormat(*pattern)](int64_t at) { return format.Format(at); }));
}

}  // namespace

void AddDateFormats(FunctionRegistry& registry) {
  const auto add = [&](std::string_view name, int most, Kind kind) {
    registry.Add({name}, 1, most, [=](ExprPool& pool, const Exprs& args) {
      return ParseTime(pool, args, kind, name.starts_with("try_"));
    });
  };
  add("date", 1, Kind::kDate);
  add("to_date", 2, Kind::kDate);
  add("try_to_date", 2, Kind::kDate);
  add("timestamp", 1, Kind::kTimestamp);
  add("to_timestamp", 2, Kind::kTimestamp);
  add("try_to_timestamp", 2, Kind::kTimestamp);
  registry.Add({"date_format"}, 2, 2, FormatTime);
}

}  // namespace parshall
