#pragma once

// A query's engine needs one type for each column. A text file's column gets the type that a metric
// would give it, as numbers that came as text would be compared as text.

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "parshall/base/json_scanner.h"
#include "parshall/source/text/guess.h"
#include "parshall/types/text_traits.h"

namespace parshall {

/// How the cells of a column, or of a part of its JSON, become values.
struct CellForm {
  /// As messages name it: items[].price.
  std::string path;
  ArrowTypePtr type;
  OpenMarks marks = OpenMarks::kNone;
  bool is_declared = false;
  bool placeholders_are_null = true;
  /// One for each field of `type`.
  std::vector<CellForm> parts{};
};

/// What all the cells of a column show, where their counts by shape do not say enough.
class CellSurvey {
 public:
  explicit CellSurvey(const Field& column) : CellSurvey(column.name, column.name) {}

  static bool IsNeeded(const Type& guess, const CellCounts& cells);

  void AddCell(Text cell);
  /// A cell of a column that JSON has objects or arrays in.
  void AddNested(Text cell);

  /// Throws if no type has the column's meaning. `cells` counts them all, and the survey may be
  /// empty unless it IsNeeded.
  CellForm FormOf(const Type& guess, const CellCounts& cells) const;

 private:
  CellSurvey(std::string column, std::string path);

  void Add(const JsonValue& value);
  bool AddParts(const JsonValue& value);
  CellForm FormOfJson() const;
  CellForm FormOfText(const Type& guess) const;
  [[noreturn]] void RefuseJson(const std::string& finding) const;

  std::string column_;
  /// Of the cells that are no objects or arrays. Its name is their path.
  Guess guess_;
  int64_t times_ = 0;
  int64_t durations_ = 0;
  /// The numbers with a leading zero.
  int64_t padded_ = 0;
  /// The lengths of the first number and of its whole part, and whether another's differ.
  std::pair<size_t, size_t> widths_;
  bool widths_differ_ = false;
  std::map<std::string, size_t, std::less<>> positions_;
  std::vector<CellSurvey> members_;
  bool has_too_many_ = false;
  std::vector<CellSurvey> elements_;
};

}  // namespace parshall
