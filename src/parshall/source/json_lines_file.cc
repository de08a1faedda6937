// JSON Lines. Each top-level field is a column of text; a nested value stays JSON until it is used.

#include <algorithm>
#include <unordered_map>

#include "parshall/base/json_scanner.h"
#include "parshall/base/strings.h"
#include "parshall/source/file_format.h"
#include "parshall/source/text_blocks.h"
#include "parshall/source/text_column.h"

namespace parshall {
namespace {

std::optional<TextBlock> NextBlock(TextBlocks& blocks) {
  return blocks.Next([&](std::string_view text) { return text.rfind(blocks.newline()) + 1; });
}

/// Visits the members of each line, then calls `end_row` with the line's number.
template <class EndRow>
void ScanLines(const TextBlock& block, const TextBlocks& blocks, const JsonScanner::Visit& visit,
               EndRow end_row) {
  JsonScanner scanner;
  std::string_view rest = block.text;
  for (int64_t line = block.first_line; !rest.empty(); ++line) {
    const std::string_view text = rest.substr(0, rest.find(blocks.newline()));
    rest.remove_prefix(std::min(text.size() + 1, rest.size()));
    if (text.find_first_not_of(" \t\r") == std::string_view::npos) continue;
    if (!scanner.Scan(text, JsonKind::kObject, visit)) {
      blocks.Fail(line, scanner.problem() + "; JSON Lines has one whole object on each line");
    }
    end_row(line);
  }
}

void Observe(Guess& guess, const JsonValue& value) {
  if (value.kind == JsonKind::kObject) {
    ++guess.objects;
    JsonScanner().Scan(
        value.text, JsonKind::kObject,
        [&](std::string_view key, const JsonValue& member) { Observe(guess.Member(key), member); });
  } else if (value.kind == JsonKind::kArray) {
    ++guess.arrays;
    JsonScanner().Scan(
        value.text, JsonKind::kArray,
        [&](std::string_view, const JsonValue& element) { Observe(guess.Element(), element); });
  } else if (value.kind != JsonKind::kNull) {
    guess.strings += value.kind == JsonKind::kString ? 1 : 0;
    guess.AddCell(value.text);
  }
}

class JsonLinesReader final : public PartitionReader {
 public:
  JsonLinesReader(const InputFile& file, std::vector<DataFile::Column> columns)
      : blocks_(file), columns_(std::move(columns)) {
    for (size_t i = 0; i < columns_.size(); ++i) positions_[columns_[i].name] = i;
  }

  std::optional<Batch> Next() override {
    const std::optional<TextBlock> block = NextBlock(blocks_);
    if (!block) return std::nullopt;
    Batch batch{.work = block->work};
    std::vector<TextColumn> texts(columns_.size());
    const auto keep = [&](std::string_view key, const JsonValue& value) {
      const auto position = positions_.find(key);
      if (position == positions_.end()) return;
      TextColumn& text = texts[position->second];
      value.kind == JsonKind::kNull ? text.SetNull(batch.rows) : text.Set(batch.rows, value.text);
    };
    ScanLines(*block, blocks_, keep, [&](int64_t line) {
      batch.lines.push_back(line);
      ++batch.rows;
    });
    for (TextColumn& text : texts) batch.columns.push_back(text.Finish(batch.rows));
    return batch;
  }

 private:
  TextBlocks blocks_;
  std::vector<DataFile::Column> columns_;
  std::unordered_map<std::string_view, size_t> positions_;
};

class JsonLines final : public DataFile {
 public:
  explicit JsonLines(InputFile file) : file_(std::move(file)) {}

  FileContents Inspect() override {
    TextBlocks blocks(file_);
    FileContents contents{.work = file_.size};
    const auto observe = [&](std::string_view key, const JsonValue& value) {
      Observe(contents.guess.Member(key), value);
    };
    ScanLines(NextBlock(blocks).value_or(TextBlock()), blocks, observe, [](int64_t) {});
    contents.partial = !blocks.is_spent();
    return contents;
  }

  void InspectAllRows(FileContents* contents, const Poll& poll) const override {
    if (!std::exchange(contents->partial, false)) return;
    TextBlocks blocks(file_);
    NextBlock(blocks);
    const auto observe = [&](std::string_view key, const JsonValue& value) {
      Observe(contents->guess.Member(key), value);
    };
    while (const std::optional<TextBlock> block = NextBlock(blocks)) {
      poll();
      ScanLines(*block, blocks, observe, [](int64_t) {});
    }
  }

  bool has_open_schema() const override { return true; }

  std::unique_ptr<PartitionReader> Open(int, const std::vector<Column>& columns) const override {
    return std::make_unique<JsonLinesReader>(file_, columns);
  }

 private:
  InputFile file_;
};

}  // namespace

std::unique_ptr<DataFile> JsonLinesFile(const InputFile& file) {
  return std::make_unique<JsonLines>(file);
}

}  // namespace parshall
