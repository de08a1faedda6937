#pragma once

// Splits CSV into cells. Arrow's parser would do, but it counts rows and not lines, so it cannot
// name the line of a bad cell, and it takes a file that is cut off inside quotes for whole.

#include <cstdint>
#include <deque>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace parshall {

struct CsvDialect {
  char delimiter = ',';
  char newline = '\n';
  /// TextOptions::kNoQuote if nothing is quoted.
  char quote = '"';
  /// Inside quotes, \" and \\ stand for one character, as Spark writes them.
  bool backslashes = false;
  /// Spaces at the start of a cell are not part of it.
  bool padded = false;

  /// The length of the whole records at the start of a text.
  size_t FindEnd(std::string_view text) const;
  /// The quote that closes a cell whose content starts at `from`, or npos.
  size_t ClosingQuote(std::string_view text, size_t from) const;
};

class CsvRecords {
 public:
  CsvRecords(std::string_view text, int64_t first_line, const CsvDialect& dialect);

  /// False at the end.
  bool Next();

  /// Valid as long as the text and this object.
  std::span<const std::string_view> cells() const { return {cells_.data(), count_}; }
  /// The record's text, without its line end.
  std::string_view written() const;
  bool is_blank() const { return blank_; }
  int64_t line() const { return line_; }
  bool spans_lines() const { return next_line_ > line_ + 1; }
  /// Where it starts in the text.
  size_t start() const { return start_; }
  /// `cell` must be one of this record's.
  bool IsQuoted(std::string_view cell) const;
  /// Why the record is malformed, or null.
  const char* problem() const { return problem_; }
  /// Whether the problem is that the text ends inside quotes.
  bool is_cut() const { return cut_; }

 private:
  /// Visits the delimiters, line ends and quotes of the text, which it finds 64 bytes at a time.
  struct Cursor {
    size_t base = 0;
    uint64_t marks = 0;
  };

  Cursor CursorAt(size_t at) const;
  size_t Advance(Cursor& cursor) const;
  /// Reads a cell that has escapes, line breaks or faults, and gives where it ends.
  size_t ReadQuoted(size_t quote, std::string_view* cell);

  std::string_view text_;
  CsvDialect dialect_;
  Cursor cursor_;
  size_t start_ = 0;
  size_t at_ = 0;
  int64_t line_ = 0;
  int64_t next_line_;
  std::vector<std::string_view> cells_;
  size_t count_ = 0;
  std::deque<std::string> unescaped_;
  bool blank_ = false;
  bool cut_ = false;
  const char* problem_ = nullptr;
};

}  // namespace parshall
