#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace parshall {

/// How dates are written, in the letters of Spark's patterns. It is read in two ways: strictly, as
/// Spark's functions do, or leniently, as people write. Each refuses the letters that it lacks.
class DatePattern {
 public:
  /// Strict patterns for Format and for Parse, which takes no day of the week.
  static DatePattern ToFormat(std::string_view pattern);
  static DatePattern ToParse(std::string_view pattern);
  /// A pattern for ToIso, where dd reads one digit too, and a time may follow a date alone.
  static DatePattern Lenient(std::string_view pattern);

  /// Timestamps are microseconds.
  std::optional<int64_t> Parse(std::string_view text) const;
  std::string Format(int64_t at) const;
  /// Writes a cell as yyyy-mm-dd, with its time if it has one. False if it is no such date.
  bool ToIso(std::string_view cell, std::string* iso) const;

 private:
  struct Element {
    char letter = 0;
    /// Zero for a character that stands for itself.
    size_t width = 0;
  };
  struct Parts;

  /// `reserved` are the characters that, like letters, stand for themselves only in quotes.
  DatePattern(std::string_view pattern, std::string_view reserved);
  /// Takes the elements from the start of the text. False if it does not have them.
  bool Take(std::string_view& text, Parts& parts) const;

  std::vector<Element> elements_;
  bool has_time_ = false;
};

}  // namespace parshall
