#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace parshall {

/// How a file writes its dates, in the letters of Spark's patterns. Unlike to_date it is lenient,
/// as people are: dd reads one digit too, and a time may follow a pattern that has none.
class DatePattern {
 public:
  /// Throws if it lacks the year, the month or the day, or has an unknown letter.
  explicit DatePattern(std::string_view pattern);

  /// Writes a cell as yyyy-mm-dd, with its time if it has one. False if it is no such date.
  bool ToIso(std::string_view cell, std::string* iso) const;

 private:
  struct Piece {
    char letter = 0;
    /// Zero for a character that stands for itself.
    size_t width = 0;
  };

  std::vector<Piece> pieces_;
  bool has_time_ = false;
};

}  // namespace parshall
