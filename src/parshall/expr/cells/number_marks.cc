#include "parshall/expr/cells/number_marks.h"

#include <algorithm>

#include "parshall/base/number.h"
#include "parshall/base/strings.h"
#include "parshall/expr/kernel.h"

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

bool MayHaveMarks(Text text, OpenMarks marks) {
  return text.find(',') != Text::npos ||
         (marks == OpenMarks::kEither && text.find('.') != Text::npos);
}

bool MayBeList(Text cell) {
  return cell.find(',') != Text::npos && Trim(cell).find_first_not_of("0123456789,") == Text::npos;
}

std::string AmbiguityOfMarks(const std::string& column) {
  return Concat("the marks in the numbers of ", Quoted(column),
                " may start a fraction or set off thousands; give the source setting decimal, as ",
                "'.' or ','");
}

Marked ReadMarks(Text cell, OpenMarks marks, std::string* plain) {
  if (marks == OpenMarks::kNone || !MayHaveMarks(cell, marks)) return Marked::kNo;
  const bool by_point = ToPlainNumber(cell, '.', plain);
  if (marks == OpenMarks::kThousands) return by_point ? Marked::kOneWay : Marked::kNo;
  std::string by_comma;
  if (!ToPlainNumber(cell, ',', &by_comma)) {
    return by_point && *plain != Trim(cell) ? Marked::kOneWay : Marked::kNo;
  }
  *plain = std::move(by_comma);
  return by_point ? Marked::kBothWays : Marked::kOneWay;
}

Vector ReadMarks(const Vector& cells, OpenMarks marks) {
  Vector out = SameValues({&cells});
  if (marks == OpenMarks::kNone) return out;
  if (const Text all = EndToEnd(cells); !all.empty() && !MayHaveMarks(all, marks)) return out;
  Text* texts = out.Allocate<Text>();
  std::copy_n(cells.data<Text>(), out.size(), texts);
  std::string plain;
  cells.valid.ForEach([&](int64_t row) {
    const Marked marked = ReadMarks(texts[row], marks, &plain);
    if (marked == Marked::kOneWay) texts[row] = out.Keep(plain);
    if (marked != Marked::kBothWays) return;
    out.Fail(row,
             "a mark that may start a fraction or set off thousands (give the source setting "
             "decimal, as '.' or ',')",
             false);
  });
  return out;
}

}  // namespace parshall
