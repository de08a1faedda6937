#pragma once

// Cells that are written in a local way are respelled as they are read, so that nothing after the
// reader has to know of it: 1.234,5 becomes 1234.5, and 31/01/2024 becomes 2024-01-31.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "parshall/base/arrow_fwd.h"
#include "parshall/expr/date_pattern.h"
#include "parshall/types/text_traits.h"

namespace parshall {

enum class NumberStyle : uint8_t {
  kPlain,
  /// 1,234.5
  kGrouped,
  /// 1.234,5
  kComma,
};

/// Why a column of dates is left as text.
enum class DateAmbiguity : uint8_t {
  kNone,
  /// Every date reads both ways. Other dates of the dataset may settle it.
  kOrder,
  kBothOrders,
  kCentury,
};

/// How one file writes one column.
struct Spelling {
  NumberStyle numbers = NumberStyle::kPlain;
  /// Where the dates are ambiguous, it is the pattern with the day first.
  std::string date_pattern;
  DateAmbiguity ambiguity = DateAmbiguity::kNone;
  /// Whether the cells, and not the suite or a mere habit, are why it is read so.
  bool guessed = false;
  /// The marks of numbers that are not respelled.
  OpenMarks marks = OpenMarks::kNone;
  /// The decimal mark that its cells or the file's others show, and the delimiter between them.
  char decimal = 0;
  char delimiter = 0;
  /// See TextTraits::may_be_lists.
  bool may_be_lists = false;

  bool reads_dates() const { return !date_pattern.empty() && ambiguity == DateAmbiguity::kNone; }
  bool changes_cells() const { return numbers != NumberStyle::kPlain || reads_dates(); }
};

/// A number that a workbook or JSON holds as one, written so that its point cannot set off
/// thousands.
std::string_view UnlikeThousands(std::string_view number, std::string* room);

class Respeller {
 public:
  Respeller(const Spelling& spelling, std::vector<std::string> null_values);

  /// Empty for a null. A cell that does not fit stays as it is. The text may lie in `room`.
  std::optional<std::string_view> Respell(std::string_view cell, std::string* room) const;
  ArrayPtr Respell(const ArrayPtr& text) const;
  NumberStyle numbers() const { return numbers_; }

 private:
  NumberStyle numbers_;
  std::optional<DatePattern> dates_;
  std::vector<std::string> null_values_;
};

}  // namespace parshall
