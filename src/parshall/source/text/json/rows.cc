#include "parshall/source/text/json/rows.h"

#include <algorithm>

#include "parshall/base/json_scanner.h"
#include "parshall/base/strings.h"
#include "parshall/source/text/json/object_end.h"
#include "parshall/source/text/json/tables.h"

namespace parshall {
namespace {

constexpr size_t kNoEnd = std::string_view::npos;
constexpr std::string_view kSpace = " \t\r\n";

/// Whether the first object is sound beyond its first line, as a row that is cut short is not.
bool GoesOnBelow(std::string_view start, char newline, bool is_whole) {
  const size_t end = EndOfObject(start, 0);
  // No token spans lines, so a sound text that is cut there lacks only its end.
  const std::string_view object = start.substr(0, end == kNoEnd ? start.rfind(newline) : end);
  if (object.find(newline) == kNoEnd) return false;
  JsonScanner scanner;
  return scanner.Scan(object, JsonKind::kObject, [](std::string_view, const JsonValue&) {}) ||
         (end == kNoEnd && !is_whole && scanner.problem().ends_with("but the text ends"));
}

}  // namespace

JsonLayout LayoutOfJson(const TextBlocks& blocks) {
  const std::string_view start = Trim(blocks.Peek());
  const char newline = blocks.newline();
  if (start.starts_with('[')) return JsonLayout::kArray;
  // A first line that is merely cut short has more than the brace.
  const bool opens_only = Trim(start.substr(0, start.find(newline))) == "{";
  return opens_only || GoesOnBelow(start, newline, blocks.is_short()) ? JsonLayout::kObjects
                                                                      : JsonLayout::kLines;
}

std::optional<JsonRows::Block> JsonRows::NextInEnvelope() {
  Block block;
  std::optional<TextBlock> text = blocks_.Next([&](std::string_view rest, bool last) {
    // What follows a problem means nothing. It is passed over in whole characters.
    const auto whole = [&] {
      size_t end = rest.size();
      while (!last && end > 0 && (rest[end - 1] & 0x80) != 0) --end;
      return end;
    };
    if (is_broken_) return whole();
    JsonEnvelope after = envelope_;
    block.piece = after.Read(rest, last);
    const int64_t rows = std::ssize(block.piece.rows);
    is_broken_ = !block.piece.problem.empty();
    if (!last && !is_broken_ && rows > 0 && floor_.WantsMore(rest, rows)) return size_t{0};
    envelope_ = std::move(after);
    block.first_row = std::exchange(rows_, rows_ + rows);
    return is_broken_ ? std::max(block.piece.end, whole()) : block.piece.end;
  });
  if (!text) return std::nullopt;
  block.text = *std::move(text);
  return block;
}

void JsonRows::ForEachInEnvelope(const Block& block, const Visit& visit) const {
  const std::string_view text = block.text.text;
  int64_t line = block.text.first_line;
  size_t counted = 0;
  const auto line_at = [&](size_t at) {
    line += std::ranges::count(text.substr(counted, at - counted), blocks_.newline());
    counted = at;
    return line;
  };
  for (const auto& [start, end] : block.piece.rows)
    visit(text.substr(start, end - start), line_at(start));
  if (!block.piece.problem.empty()) blocks_.Fail(line_at(block.piece.end), block.piece.problem);
}

std::optional<JsonRows::Block> JsonRows::Next() {
  if (layout_ == JsonLayout::kEnvelope) return NextInEnvelope();
  int64_t first_row = 0;
  std::optional<TextBlock> text = blocks_.Next([&](std::string_view rest, bool last) {
    first_row = rows_;
    if (last) return rest.size();
    if (layout_ == JsonLayout::kLines) {
      return floor_.WantsMoreLines(rest, blocks_.newline()) ? 0 : rest.rfind(blocks_.newline()) + 1;
    }
    size_t end = 0;
    int64_t rows = 0;
    for (size_t next = 0; (next = EndOfObject(rest, rest.find('{', end))) != kNoEnd; ++rows)
      end = next;
    if (rows > 0 && floor_.WantsMore(rest, rows)) return size_t{0};
    rows_ += rows;
    // Without any object it is no table, which ForEach says without the rest being read.
    return end == 0 && rest.find('{') == kNoEnd && Trim(rest).size() > 1 ? rest.size() : end;
  });
  if (!text) return std::nullopt;
  return Block{*std::move(text), first_row};
}

void JsonRows::ForEachLine(const TextBlock& block, const Visit& visit) const {
  std::string_view rest = block.text;
  for (int64_t line = block.first_line; !rest.empty(); ++line) {
    const std::string_view row = rest.substr(0, rest.find(blocks_.newline()));
    rest.remove_prefix(std::min(row.size() + 1, rest.size()));
    if (row.starts_with('{') || row.find_first_not_of(kSpace) != kNoEnd) visit(row, line);
  }
}

void JsonRows::ForEach(const Block& block, const Visit& visit) const {
  if (layout_ == JsonLayout::kEnvelope) return ForEachInEnvelope(block, visit);
  if (layout_ == JsonLayout::kLines) return ForEachLine(block.text, visit);
  std::string_view rest = block.text.text;
  int64_t line = block.text.first_line;
  const auto skip = [&](size_t length) {
    line += std::ranges::count(rest.substr(0, length), blocks_.newline());
    rest.remove_prefix(length);
  };
  const auto more = [&] {
    skip(std::min(rest.find_first_not_of(kSpace), rest.size()));
    return !rest.empty();
  };
  const auto take = [&](char c) {
    const bool found = more() && rest[0] == c;
    if (found) skip(1);
    return found;
  };
  const auto fail = [&](std::string_view expected) {
    blocks_.Fail(line, Concat("expected ", expected,
                              more() ? "" : " but the text ends; is the file cut short?"));
  };
  const bool array = layout_ == JsonLayout::kArray;
  // Every block but the first starts just after an object.
  bool at_start = array && block.text.is_first && take('[');
  while (more() || (array && block.text.is_last)) {
    if (array && take(']')) {
      if (more() || !block.text.is_last) fail("nothing after the array");
      return;
    }
    if (array && !std::exchange(at_start, false) && !take(',')) fail("a comma or ]");
    if (array && more() && rest[0] == '[') {
      fail(Concat("an object, as each element is a row, but this is an array, as in ",
                  "orient='values'", kHowToSaveRows));
    }
    if (!more() || rest[0] != '{')
      fail(array ? "an object, as each element is a row" : "an object");
    const size_t end = EndOfObject(rest, 0);
    if (end == kNoEnd) blocks_.Fail(line, "this object is never closed; is the file cut short?");
    visit(rest.substr(0, end), line);
    skip(end);
  }
}

}  // namespace parshall
