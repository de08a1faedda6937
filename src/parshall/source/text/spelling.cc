#include "parshall/source/text/spelling.h"

#include <algorithm>

#include "parshall/base/strings.h"
#include "parshall/expr/cells/number_marks.h"
#include "parshall/source/text/column.h"

namespace parshall {

std::string_view UnlikeThousands(std::string_view number, std::string* room) {
  if (ReadMarks(number, OpenMarks::kEither, room) != Marked::kBothWays) return number;
  return *room = Concat(number, "0");
}

Respeller::Respeller(const Spelling& spelling, std::vector<std::string> null_values)
    : numbers_(spelling.numbers), null_values_(std::move(null_values)) {
  if (spelling.reads_dates()) dates_ = DatePattern::Lenient(spelling.date_pattern);
}

std::optional<std::string_view> Respeller::Respell(std::string_view cell, std::string* room) const {
  for (const std::string& null : null_values_) {
    if (cell == null || Trim(cell) == null) return std::nullopt;
  }
  if (dates_) return dates_->ToIso(cell, room) ? std::string_view(*room) : cell;
  if (numbers_ == NumberStyle::kPlain || std::ranges::all_of(cell, IsDigit)) return cell;
  return ToPlainNumber(cell, numbers_ == NumberStyle::kGrouped ? '.' : ',', room)
             ? std::string_view(*room)
             : cell;
}

ArrayPtr Respeller::Respell(const ArrayPtr& text) const {
  const VectorPtr cells = DecodeFlat(text, Kind::kString);
  TextColumn column;
  std::string room;
  cells->valid.ForEach([&](int64_t row) {
    if (const auto cell = Respell(cells->at<Text>(row), &room)) column.Set(row, *cell);
  });
  return column.Finish(cells->size());
}

}  // namespace parshall
