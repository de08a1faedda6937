#include "parshall/expr/cells/text_shapes.h"

#include <algorithm>
#include <array>
#include <string>
#include <vector>

#include "parshall/base/strings.h"
#include "parshall/expr/cells/cells.h"
#include "parshall/expr/cells/number_marks.h"
#include "parshall/expr/kernel.h"

namespace parshall {
namespace {

constexpr std::string_view kOrderableOp = "orderable";

/// Each digit as 9, up to the first letter.
std::string DigitForm(Text cell) {
  std::string form(cell.begin(), std::ranges::find_if(cell, IsLetter));
  std::ranges::replace_if(form, IsDigit, '9');
  return std::string(Trim(form));
}

bool NamesMonth(Text cell) {
  constexpr std::array<Text, 12> kMonths = {"january",   "february", "march",    "april",
                                            "may",       "june",     "july",     "august",
                                            "september", "october",  "november", "december"};
  int64_t words = 0;
  bool found = false;
  for (auto at = cell.begin(); (at = std::find_if(at, cell.end(), IsLetter)) != cell.end();) {
    const auto end = std::find_if_not(at, cell.end(), IsLetter);
    const std::string word = Lower(Text(at, end));
    found = found || (word.size() >= 3 && std::ranges::any_of(kMonths, [&](Text month) {
                        return month.starts_with(word);
                      }));
    ++words;
    at = end;
  }
  // The others may be a weekday, PM and a zone.
  return found && words <= 4;
}

/// In any language: 31. 12. 2023, 1 janvier 2024, 2024年9月1日, and a time with a zone's name.
bool HasDayAndYear(Text cell) {
  std::vector<Text> numbers;
  for (auto at = cell.begin(); (at = std::find_if(at, cell.end(), IsDigit)) != cell.end();) {
    const auto end = std::find_if_not(at, cell.end(), IsDigit);
    numbers.emplace_back(at, end);
    at = end;
  }
  const auto is_year = [](Text n) {
    return n.size() == 4 && (n.starts_with("19") || n.starts_with("20"));
  };
  if (!IsDigit(cell[0]) || numbers.size() < 2 || std::ranges::count(cell, ' ') > 5) return false;
  if (!is_year(numbers[0])) {
    const bool has_year = is_year(numbers[1]) || (numbers.size() > 2 && is_year(numbers[2]));
    return numbers[0].size() <= 2 && has_year && cell.find(' ') != Text::npos;
  }
  return numbers.size() > 2 && numbers[1].size() <= 2 && numbers[2].size() <= 2 &&
         (cell.find(' ') != Text::npos || static_cast<unsigned char>(cell[4]) >= 0x80);
}

bool IsLocalDate(Text cell) {
  std::string form = DigitForm(cell);
  form.resize(std::min(form.size(), form.find_first_of(" ,")));
  std::ranges::replace_if(form, [](char c) { return c == '.' || c == '-'; }, '/');
  if (form.starts_with("99/")) form.erase(0, 1);
  if (form.starts_with("9/99/")) form.erase(2, 1);
  return form == "9/9/99" || form == "9/9/9999" || form == "9/9999" || NamesMonth(cell) ||
         HasDayAndYear(cell);
}

bool IsAmount(Text cell) {
  // A span as pandas writes it, and a number in groups of other than three.
  if (cell.find(" days ") != Text::npos && cell.find(':') != Text::npos) return true;
  if (MayBeList(cell)) return true;
  const size_t first = cell.find_first_of("0123456789");
  const size_t end = cell.find_last_of("0123456789") + 1;
  const Text number = cell.substr(first, end - first);
  std::string room;
  if (!ToPlainNumber(number, '.', &room) && !ToPlainNumber(number, ',', &room)) return false;
  const Text before = cell.substr(0, first);
  const Text after = Trim(cell.substr(end));
  constexpr size_t kLongestUnit = 6;
  if (before.size() > kLongestUnit || after.size() > kLongestUnit) return false;
  if (before.find_first_not_of("+-( <>~") == Text::npos) return true;
  for (const Text currency :
       {"$", "€", "£", "¥", "₹", "₽", "₩", "₺", "₪", "−", "Fr.", "kr", "Rs"}) {
    if (before.find(currency) != Text::npos) return true;
  }
  return before.size() == 4 && before.back() == ' ' && Upper(before) == before;  // EUR 5
}

/// 100:05:00 and -2:05:00 as a spreadsheet shows them, and 1 day, 2:05:00 as Python writes it.
bool IsSpan(Text cell, Text form) {
  if (cell.find(':') == Text::npos) return false;
  const bool is_negative = form.starts_with('-');
  const size_t first = is_negative ? 1 : 0;
  const size_t end = form.find_first_not_of('9', first);
  if (end == first) return false;
  if (end == Text::npos)
    return cell.find(" day, ") == form.size() || cell.find(" days, ") == form.size();
  const Text rest = form.substr(end);
  return (is_negative || end > 2) && (rest == ":99:99" || rest.starts_with(":99:99."));
}

Outcome<Text> IfInOrderAsText(Text cell) {
  if (ShapeOf(cell) != CellShape::kText) return cell;
  switch (TextShapeOf(cell)) {
    case TextShape::kAmount:
    case TextShape::kLooseClock:
      return Failure{"an amount or a time that is text (CAST it to STRING to order it as that)"};
    case TextShape::kLocalDate:
      return Failure{"a date that the first rows lack (give the source setting date_format)"};
    default:
      return cell;
  }
}

const Expr* Guard(ExprPool& pool, const Expr* column, const Expr* used) {
  RequireValues(column);
  if (!column->provisional || !column->type.is(Kind::kString)) return used;
  return pool.Call(std::string(kOrderableOp), Kind::kString, {used},
                   RowKernel<Text, Text>(IfInOrderAsText));
}

}  // namespace

TextShape TextShapeOf(Text cell) {
  constexpr size_t kLongestValue = 48;
  cell = Trim(cell);
  const auto is_one_of = [&](std::initializer_list<Text> words) {
    return std::ranges::any_of(words, [&](Text word) { return EqualsIgnoreCase(cell, word); });
  };
  if (is_one_of({"t", "f", "yes", "no", "y", "n"})) return TextShape::kTruth;
  if (is_one_of({"null", "(null)", "\\N", "n/a", "#n/a", "<na>", "nat"}))
    return TextShape::kSurelyNull;
  if (cell.size() > kLongestValue || std::ranges::none_of(cell, IsDigit)) return TextShape::kWords;
  if (IsLocalDate(cell)) return TextShape::kLocalDate;
  const std::string form = DigitForm(cell);
  if (form.starts_with("9:99") || IsSpan(cell, form)) return TextShape::kLooseClock;
  if (form.starts_with("99:99")) {
    return (cell.back() | 0x20) == 'm' ? TextShape::kLooseClock : TextShape::kClock;
  }
  if (IsAmount(cell)) return TextShape::kAmount;
  const bool is_word = cell.find(' ') == Text::npos && cell.find('.') != Text::npos &&
                       std::ranges::any_of(cell, IsLetter);
  return is_word ? TextShape::kCode : TextShape::kWords;
}

void RequireValues(const Expr* column) {
  if (column->type.doubt && !column->literal) TypeError(column->type.doubt->message);
}

const Expr* Orderable(ExprPool& pool, const Expr* column) { return Guard(pool, column, column); }

const Expr* OrderableText(ExprPool& pool, const Expr* column) {
  return Guard(pool, column, Written(column));
}

const Expr* BeforeOrderable(const Expr* text) {
  return text->op == kOrderableOp ? text->args[0] : text;
}

}  // namespace parshall
