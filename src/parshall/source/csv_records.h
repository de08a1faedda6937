#pragma once

// Splits CSV into cells. Arrow's parser would do, but it counts rows and not lines, so it cannot
// name the line of a bad cell, and it takes a file that is cut off inside quotes for whole.

#include <cstdint>
#include <deque>
#include <string>
#include <string_view>
#include <vector>

namespace parshall {

struct CsvDialect {
  char delimiter = ',';
  char newline = '\n';
  /// Inside quotes, \" and \\ stand for one character, as Spark writes them.
  bool backslashes = false;

  /// The length of the whole records at the start of a text.
  size_t FindEnd(std::string_view text) const;
  /// The quote that closes a cell whose content starts at `from`, or npos.
  size_t ClosingQuote(std::string_view text, size_t from) const;
};

class CsvRecords {
 public:
  CsvRecords(std::string_view text, int64_t first_line, const CsvDialect& dialect)
      : text_(text), dialect_(dialect), next_line_(first_line) {}

  /// False at the end, and at a malformed record, for which problem() is set.
  bool Next();

  /// Valid until the next call.
  const std::vector<std::string_view>& cells() const { return cells_; }
  bool is_blank() const { return blank_; }
  int64_t line() const { return line_; }
  const char* problem() const { return problem_; }

 private:
  bool ReadQuoted();
  void ReadBare();

  std::string_view text_;
  CsvDialect dialect_;
  size_t at_ = 0;
  int64_t line_ = 0;
  int64_t next_line_;
  std::vector<std::string_view> cells_;
  std::deque<std::string> unescaped_;
  bool blank_ = false;
  const char* problem_ = nullptr;
};

}  // namespace parshall
