#include "parshall/source/text/csv/footer.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <deque>
#include <functional>
#include <map>
#include <optional>

#include "parshall/base/number.h"
#include "parshall/base/strings.h"
#include "parshall/expr/cells/number_marks.h"
#include "parshall/expr/cells/text_shapes.h"
#include "parshall/source/text/csv/sample.h"
#include "parshall/source/text/workbook.h"
#include "parshall/types/lower_name.h"

namespace parshall::csv {
namespace {

enum class Label : uint8_t { kNone, kMayBeName, kSurelyTotals };

Label LabelOf(std::string_view cell) {
  constexpr std::array<Text, 28> kWords = {
      "σ",      "∑",       "összesen", "i alt",  "ukupno", "endsaldo", "합계",
      "σύνολο", "total",   "totals",   "sum",    "summe",  "gesamt",   "totaal",
      "totale", "totalt",  "totaux",   "suma",   "summa",  "somme",    "razem",
      "all",    "overall", "celkem",   "toplam", "итого",  "всего",    "yhteensä"};
  constexpr std::array<Text, 10> kPhrases = {
      "grand total",   "subtotal",      "gesamtsumme", "gesamtergebnis", "insgesamt",
      "total general", "total général", "合计",        "合計",           "总计"};
  const std::string label = LowerName(Trim(cell));
  const auto starts = [&](Text word) {
    return label.starts_with(word) &&
           (label.size() == word.size() || !IsLetter(label[word.size()]));
  };
  if (std::ranges::any_of(kPhrases, starts)) return Label::kSurelyTotals;
  if (std::ranges::any_of(kWords, starts))
    return label.ends_with(':') ? Label::kSurelyTotals : Label::kMayBeName;
  return label.ends_with(" total") ? Label::kMayBeName : Label::kNone;
}

/// A cell's number, without any currency or unit, if its decimal mark is this one.
struct Amount {
  double value = 0;
  /// Half a unit in its last place, if it has a fraction.
  double rounding = 0;

  static std::optional<Amount> Of(std::string_view cell, char decimal) {
    const size_t first = cell.find_first_of("0123456789");
    if (first == Text::npos) return std::nullopt;
    const Text before = cell.substr(0, first);
    const Text digits = cell.substr(first, cell.find_last_of("0123456789") + 1 - first);
    std::string plain;
    if (std::ranges::any_of(before, IsLetter) || !ToPlainNumber(digits, decimal, &plain))
      return std::nullopt;
    const double sign = before.find_first_of("-(") == Text::npos ? 1 : -1;
    const size_t point = plain.find('.');
    const auto places = static_cast<double>(plain.size() - point - 1);
    return Amount{sign * ParseDouble(plain).value_or(0),
                  point == Text::npos ? 0 : std::pow(10, -places) / 2};
  }
};

/// The cells of one column above a row that may hold their total.
struct Addends {
  double sum = 0;
  double rounding = 0;
  double most = -HUGE_VAL;
  int64_t count = 0;

  void Add(const Amount& amount) {
    sum += amount.value;
    rounding += amount.rounding;
    most = std::max(most, amount.value);
    count += amount.value != 0 ? 1 : 0;
  }
  bool ComeTo(const Amount& total) const {
    const double slack = rounding + total.rounding + std::abs(sum) * 1e-9;
    // Subtotals among them count each row twice.
    return std::abs(sum - total.value) <= std::min(slack, std::abs(sum) / 100) ||
           (count > 3 && std::abs(sum - 2 * total.value) <= std::abs(sum) * 1e-9);
  }
};

/// How the rows near the end fill a column.
struct Usage {
  int64_t rows = 0;
  int64_t filled = 0;
  int64_t values = 0;

  bool is_filled() const { return 10 * filled > 9 * rows; }
  bool has_values() const { return 2 * values > filled; }
};

class FooterSearch {
 public:
  FooterSearch(const CsvLayout& layout, const std::function<std::unique_ptr<TextBlocks>()>& reopen)
      : layout_(layout), reopen_(reopen), usage_(layout.count) {}

  /// Keeps the last rows that are not empty, and counts those before them.
  void Read(std::string_view text, int64_t first_line) {
    bool after_blank = false;
    for (CsvRecords records(text, first_line, layout_.dialect); records.Next();) {
      const bool is_empty = std::ranges::all_of(records.cells(), IsEmpty);
      if (!is_empty && layout_.IsRow(records) && !layout_.IsRagged(records)) {
        const auto cells = records.cells().subspan(layout_.first, layout_.count);
        last_.push_back({.cells = {cells.begin(), cells.end()},
                         .line = records.line(),
                         .after_blank = after_blank});
      }
      after_blank = is_empty;
      if (last_.size() <= kLookedAt) continue;
      Count(last_.front());
      last_.pop_front();
    }
  }

  struct Found {
    int64_t line;
    int64_t rows;
    const char* what;
  };

  std::optional<Found> Find() {
    for (size_t i = 0; i < last_.size(); ++i) {
      const Record& row = last_[i];
      const Found found{row.line, std::ssize(last_) - static_cast<int64_t>(i), "a row of totals"};
      if (usage_[0].rows > 0 && IsTotals(row, found.rows == 1)) return found;
      const bool only_notes = std::all_of(last_.begin() + i, last_.end(), HasOnlyWords);
      if (usage_[0].rows > 0 && only_notes && IsSetApart(row))
        return Found{found.line, found.rows, "a note under the table"};
      Count(row);
    }
    return std::nullopt;
  }

 private:
  static constexpr size_t kLookedAt = 5;

  void Count(const Record& row) {
    for (size_t i = 0; i < usage_.size(); ++i) {
      ++usage_[i].rows;
      usage_[i].filled += IsEmpty(row.cells[i]) ? 0 : 1;
      usage_[i].values += IsValue(row.cells[i]) ? 1 : 0;
    }
  }

  static bool HasOnlyWords(const Record& row) {
    return row.cells.size() > 1 && ShapeOf(row.cells[0]) == CellShape::kText &&
           !IsValue(row.cells[0]) && std::all_of(row.cells.begin() + 1, row.cells.end(), IsEmpty);
  }

  bool IsSetApart(const Record& row) const {
    const bool lacks_cells =
        std::any_of(usage_.begin() + 1, usage_.end(), std::mem_fn(&Usage::is_filled));
    const bool is_phrase = Trim(row.cells[0]).find(' ') != Text::npos;
    return lacks_cells && (row.after_blank || (usage_[0].has_values() && is_phrase));
  }

  bool IsTotals(const Record& row, bool is_last) const {
    const auto first = std::ranges::find_if_not(row.cells, IsEmpty);
    const size_t at = first - row.cells.begin();
    const Label label = LabelOf(*first);
    bool has_amount = false;
    bool has_formula = false;
    bool has_words = false;
    bool lacks_cells = false;
    for (size_t i = 0; i < row.cells.size(); ++i) {
      const std::string& cell = row.cells[i];
      if (i == at && label != Label::kNone) continue;
      const bool is_amount = Amount::Of(cell, '.') || Amount::Of(cell, ',');
      const bool is_formula = cell.starts_with(kUnsavedFormula);
      has_amount = has_amount || is_amount;
      has_formula = has_formula || (is_formula && usage_[i].has_values());
      has_words = has_words || (!is_amount && !is_formula && !IsPlaceholder(cell));
      lacks_cells = lacks_cells || (IsEmpty(cell) && usage_[i].is_filled());
    }
    if (has_formula && !has_amount && !has_words && (lacks_cells || label != Label::kNone))
      return true;
    if (!has_amount) return false;
    if (label == Label::kSurelyTotals || (label != Label::kNone && usage_[at].has_values()))
      return true;
    const bool is_sparse = lacks_cells && !has_words;
    if (label == Label::kNone && !(lacks_cells && is_last)) return false;
    // A firm may be named Total, so the values decide. Without a label they have to be more.
    for (const auto& [decimal, above] : AddUp(row.line)) {
      // A first cell is the row's label or its id.
      for (size_t i = 1; i < above.size(); ++i) {
        const std::optional<Amount> total = Amount::Of(row.cells[i], decimal);
        if (!total || above[i].count < (label == Label::kNone ? 3 : 1)) continue;
        if (above[i].ComeTo(*total) && (above[i].count > 1 || !has_words)) return true;
        if (label != Label::kNone && is_sparse && total->value > above[i].most) return true;
      }
    }
    return false;
  }

  /// The columns, as each decimal mark reads them.
  std::map<char, std::vector<Addends>> AddUp(int64_t above_line) const {
    const std::vector<Addends> zeros(layout_.count);
    std::map<char, std::vector<Addends>> readings = {{'.', zeros}, {',', zeros}};
    const std::unique_ptr<TextBlocks> blocks = reopen_();
    const auto find_end = [this](Text text, bool last) { return layout_.FindEnd(text, last); };
    while (const std::optional<TextBlock> block = blocks->Next(find_end)) {
      for (CsvRecords row(block->text, block->first_line, layout_.dialect);
           row.Next() && row.line() < above_line;) {
        if (!layout_.IsRow(row) || layout_.IsRagged(row)) continue;
        for (auto& [decimal, columns] : readings) {
          for (size_t i = 0; i < columns.size(); ++i) {
            if (const auto amount = Amount::Of(row.cells()[layout_.first + i], decimal))
              columns[i].Add(*amount);
          }
        }
      }
    }
    return readings;
  }

  const CsvLayout& layout_;
  const std::function<std::unique_ptr<TextBlocks>()>& reopen_;
  std::vector<Usage> usage_;
  std::deque<Record> last_;
};

}  // namespace

void RequireNoFooter(std::string_view end, int64_t first_line, const CsvLayout& layout,
                     const TextBlocks& blocks,
                     const std::function<std::unique_ptr<TextBlocks>()>& reopen) {
  FooterSearch search(layout, reopen);
  search.Read(end, first_line);
  const auto found = search.Find();
  if (!found) return;
  blocks.Fail(found->line, Concat("this looks like ", found->what, "; to leave it out, give ",
                                  TheSetting("footer_rows", std::to_string(found->rows)),
                                  ", or footer_rows: 0 if it is data"));
}

}  // namespace parshall::csv
