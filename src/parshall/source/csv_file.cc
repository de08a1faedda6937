#include <algorithm>
#include <filesystem>

#include "parshall/base/strings.h"
#include "parshall/source/csv_records.h"
#include "parshall/source/file_format.h"
#include "parshall/source/text_blocks.h"
#include "parshall/source/text_column.h"

namespace parshall {
namespace {

constexpr int64_t kSampledRows = 10'000;

/// How well a dialect reads the start of a file.
struct Fit {
  bool splits = false;
  bool consistent = false;
  auto operator<=>(const Fit&) const = default;
};

Fit FitOf(const CsvDialect& dialect, std::string_view sample) {
  CsvRecords records(sample.substr(0, sample.rfind(dialect.newline)), 1, dialect);
  size_t width = 0;
  for (int rows = 0; rows < 1000 && records.Next(); ++rows) {
    if (records.is_blank()) continue;
    if (width == 0) width = records.cells().size();
    if (records.cells().size() != width) return {.splits = width > 1};
  }
  return {.splits = width > 1, .consistent = records.problem() == nullptr};
}

/// part-00000-<uuid>-c000.csv
bool IsWrittenBySpark(const InputFile& file) {
  const std::string name = std::filesystem::path(file.path).filename().string();
  return name.starts_with("part-") && name.size() > 52 && name.substr(48, 2) == "c0";
}

/// Of dialects that fit equally well, the one that the file's name suggests.
CsvDialect ChooseDialect(const InputFile& file, const TextBlocks& blocks, bool tabs) {
  const bool spark = IsWrittenBySpark(file);
  CsvDialect best;
  std::optional<Fit> best_fit;
  for (const char delimiter : std::string_view(tabs ? "\t" : ",;\t|")) {
    for (const bool backslashes : {spark, !spark}) {
      const CsvDialect dialect{
          .delimiter = delimiter, .newline = blocks.newline(), .backslashes = backslashes};
      const Fit fit = FitOf(dialect, blocks.Peek());
      if (fit.splits && fit.consistent) return dialect;
      if (best_fit && (fit <= *best_fit || (!fit.splits && delimiter != best.delimiter))) continue;
      best = dialect;
      best_fit = fit;
    }
  }
  return best;
}

struct CsvLayout {
  CsvDialect dialect;
  size_t width = 0;
  int64_t header_line = 0;

  std::optional<TextBlock> NextBlock(TextBlocks& blocks) const {
    return blocks.Next([this](std::string_view text) { return dialect.FindEnd(text); });
  }

  /// Moves to the next record that is a row. With one column, a blank line is a row that is null.
  bool NextRow(CsvRecords& records, const TextBlocks& blocks) const {
    while (records.Next()) {
      if (records.line() <= header_line || (records.is_blank() && width != 1)) continue;
      if (width == 0 || records.cells().size() == width) return true;
      blocks.Fail(records.line(),
                  Concat("this line has ", Counted(std::ssize(records.cells()), "cell"),
                         ", but the header on line ", std::to_string(header_line), " has ",
                         std::to_string(width)));
    }
    if (records.problem() != nullptr) blocks.Fail(records.line(), records.problem());
    return false;
  }
};

class CsvReader final : public PartitionReader {
 public:
  CsvReader(const InputFile& file, const CsvLayout& layout, std::vector<DataFile::Column> columns)
      : blocks_(file), layout_(layout), columns_(std::move(columns)) {}

  std::optional<Batch> Next() override {
    const std::optional<TextBlock> block = layout_.NextBlock(blocks_);
    if (!block) return std::nullopt;
    Batch batch{.work = block->work};
    std::vector<TextColumn> texts(columns_.size());
    for (CsvRecords records(block->text, block->first_line, layout_.dialect);
         layout_.NextRow(records, blocks_); ++batch.rows) {
      batch.lines.push_back(records.line());
      for (size_t i = 0; i < columns_.size(); ++i) {
        const std::string_view cell = records.cells()[columns_[i].index];
        if (!cell.empty()) texts[i].Set(batch.rows, cell);
      }
    }
    for (TextColumn& text : texts) batch.columns.push_back(text.Finish(batch.rows));
    return batch;
  }

 private:
  TextBlocks blocks_;
  CsvLayout layout_;
  std::vector<DataFile::Column> columns_;
};

class Csv final : public DataFile {
 public:
  explicit Csv(InputFile file) : file_(std::move(file)) {}

  FileContents Inspect() override {
    TextBlocks blocks(file_);
    const bool tabs = ExtensionOf(file_) == ".tsv" || ExtensionOf(file_) == ".tab";
    layout_.dialect = ChooseDialect(file_, blocks, tabs);
    const TextBlock block = layout_.NextBlock(blocks).value_or(TextBlock());
    CsvRecords records(block.text, 1, layout_.dialect);
    if (!layout_.NextRow(records, blocks)) blocks.Fail(1, "the file is empty: it has no header");
    layout_.width = records.cells().size();
    layout_.header_line = records.line();

    FileContents contents{.work = file_.size};
    std::vector<Guess>& columns = contents.guess.members;
    for (const std::string_view name : records.cells()) columns.emplace_back().name = name;
    for (int64_t rows = 0; rows < kSampledRows && layout_.NextRow(records, blocks); ++rows) {
      for (size_t i = 0; i < columns.size(); ++i) {
        if (!records.cells()[i].empty()) columns[i].cells.Add(ShapeOf(records.cells()[i]));
      }
    }
    if (!tabs && layout_.dialect.delimiter != ',') {
      contents.notes.push_back(
          Concat("the delimiter is taken to be ", Quoted({&layout_.dialect.delimiter, 1})));
    }
    if (std::ranges::any_of(columns, [](const Guess& column) {
          return ShapeOf(column.name) < CellShape::kPlaceholder;
        })) {
      contents.notes.emplace_back(
          "the first line is taken as the header, though it looks like data");
    }
    // One is usual: pandas gives its index no name.
    const int64_t unnamed = std::ranges::count(columns, "", &Guess::name);
    if (unnamed > 1) {
      contents.notes.push_back(Concat("the first line is taken as the header, though ",
                                      Counted(unnamed, "column"), " have no name; is it a title?"));
    }
    return contents;
  }

  void InspectAllRows(FileContents* contents, const Poll& poll) const override {
    std::vector<Guess>& guesses = contents->guess.members;
    std::vector<Column> columns;
    for (Guess& guess : guesses) {
      guess.cells = {};
      columns.push_back({guess.name, static_cast<int>(columns.size())});
    }
    CsvReader reader(file_, layout_, columns);
    while (const std::optional<Batch> batch = reader.Next()) {
      poll();
      for (size_t i = 0; i < guesses.size(); ++i) {
        if (guesses[i].cells[CellShape::kText] > 0) continue;
        const VectorPtr text = DecodeFlat(batch->columns[i], Kind::kString);
        text->valid.ForEach([&](int64_t row) { guesses[i].AddCell(text->at<Text>(row)); });
      }
    }
  }

  std::unique_ptr<PartitionReader> Open(int, const std::vector<Column>& columns) const override {
    return std::make_unique<CsvReader>(file_, layout_, columns);
  }

 private:
  InputFile file_;
  CsvLayout layout_;
};

}  // namespace

std::unique_ptr<DataFile> CsvFile(const InputFile& file) { return std::make_unique<Csv>(file); }

}  // namespace parshall
