#pragma once

// Finds the objects that are the rows of a JSON file.

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "parshall/source/text/blocks.h"
#include "parshall/source/text/json/envelope.h"
#include "parshall/source/text/row_floor.h"

namespace parshall {

enum class JsonLayout : uint8_t {
  /// An object on each line.
  kLines,
  /// One array of objects.
  kArray,
  /// Objects that take several lines each, as jq prints them.
  kObjects,
  /// An array within an object, which the source setting `records` names.
  kEnvelope,
};

/// Only before the first block is taken.
JsonLayout LayoutOfJson(const TextBlocks& blocks);

class JsonRows {
 public:
  struct Block {
    TextBlock text;
    /// The rows before it, unless the layout is kLines.
    int64_t first_row = 0;
    /// For kEnvelope.
    JsonEnvelope::Piece piece;
  };
  /// Gets a row's text, which may be malformed, and the line that it starts on.
  using Visit = std::function<void(std::string_view row, int64_t line)>;

  JsonRows(TextBlocks& blocks, JsonLayout layout, const std::string& records,
           RowFloor floor = RowFloor(0))
      : blocks_(blocks), layout_(layout), floor_(floor), envelope_(records) {}

  /// Any thread may call these.
  std::optional<Block> Next();
  void ForEach(const Block& block, const Visit& visit) const;

 private:
  std::optional<Block> NextInEnvelope();
  void ForEachInEnvelope(const Block& block, const Visit& visit) const;
  void ForEachLine(const TextBlock& block, const Visit& visit) const;

  TextBlocks& blocks_;
  JsonLayout layout_;
  RowFloor floor_;
  int64_t rows_ = 0;
  JsonEnvelope envelope_;
  bool is_broken_ = false;
};

}  // namespace parshall
