#include "parshall/source/spelling.h"

#include <algorithm>

#include "parshall/base/number.h"
#include "parshall/base/strings.h"
#include "parshall/source/text_column.h"

namespace parshall {
namespace {

size_t CountDigits(std::string_view text) {
  return std::ranges::find_if_not(text, IsDigit) - text.begin();
}

/// The mark between thousands at the start of a text, or nothing.
std::string_view GroupMark(std::string_view text, char decimal) {
  for (const std::string_view mark :
       {decimal == ',' ? "." : ",", " ", "'", "\u00A0", "\u202F", "\u2019"}) {
    if (text.starts_with(mark)) return mark;
  }
  return {};
}

}  // namespace

bool ToPlainNumber(std::string_view cell, char decimal, std::string* plain) {
  cell = Trim(cell);
  const size_t sign = cell.starts_with('-') || cell.starts_with('+') ? 1 : 0;
  const size_t lead = CountDigits(cell.substr(sign));
  if (lead == 0) return false;
  plain->assign(cell.substr(0, sign + lead));
  const bool may_group = lead <= 3 && cell[sign] != '0';
  cell.remove_prefix(sign + lead);
  const std::string_view mark = may_group ? GroupMark(cell, decimal) : "";
  while (!mark.empty() && cell.starts_with(mark)) {
    cell.remove_prefix(mark.size());
    if (CountDigits(cell) != 3) return false;
    *plain += cell.substr(0, 3);
    cell.remove_prefix(3);
  }
  if (cell.empty()) return true;
  if (cell[0] != decimal || CountDigits(cell.substr(1)) == 0) return false;
  *plain += '.';
  *plain += cell.substr(1);
  return CountDigits(cell.substr(1)) + 1 == cell.size() || ParseDouble(*plain).has_value();
}

Respeller::Respeller(const Spelling& spelling, std::vector<std::string> null_values)
    : numbers_(spelling.numbers), null_values_(std::move(null_values)) {
  if (spelling.reads_dates()) dates_.emplace(spelling.date_pattern);
}

std::optional<std::string_view> Respeller::Respell(std::string_view cell, std::string* room) const {
  for (const std::string& null : null_values_) {
    if (cell == null || Trim(cell) == null) return std::nullopt;
  }
  if (dates_) return dates_->ToIso(cell, room) ? std::string_view(*room) : cell;
  if (numbers_ == NumberStyle::kPlain || CountDigits(cell) == cell.size()) return cell;
  if (numbers_ == NumberStyle::kClearComma && ToPlainNumber(cell, '.', room)) return cell;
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
