#pragma once

// Finds the rows of a JSON file that wraps them, as {"meta": ..., "data": [...]} does.

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace parshall {

/// Follows the text a piece at a time, so neither the rows nor what is around them must fit in
/// memory. There may be several wrappers one after another, as the pages of an API are.
class JsonEnvelope {
 public:
  struct Piece {
    /// Where each row starts and ends. Only its braces have been checked.
    std::vector<std::pair<size_t, size_t>> rows;
    /// The next piece starts here, or this is where the problem is.
    size_t end = 0;
    std::string problem;
  };

  /// `records` is the dotted path of the array.
  explicit JsonEnvelope(const std::string& records);

  /// Reads as far as the text has whole tokens and rows.
  Piece Read(std::string_view text, bool is_last);

 private:
  enum class Next : uint8_t { kValue, kFirstValue, kKey, kFirstKey, kColon, kComma };

  /// These give the end of the token at `at`, or npos if the text ends first or has a problem.
  size_t ReadToken(std::string_view text, size_t at, bool is_last, Piece* piece);
  size_t ReadKey(std::string_view text, size_t at, Piece* piece);
  size_t ReadValue(std::string_view text, size_t at, bool is_last, Piece* piece);
  size_t Close(size_t at, Piece* piece);

  std::string records_;
  std::vector<std::string> path_;
  /// The closing bracket of each value that is open.
  std::string open_;
  /// How many of those are on the way to the rows, and whether the next value is.
  size_t on_path_ = 0;
  bool is_next_on_path_ = true;
  Next next_ = Next::kValue;
  bool has_rows_ = false;
  /// The keys beside which one of the path is missing, for a message.
  std::vector<std::string> other_keys_;
};

}  // namespace parshall
