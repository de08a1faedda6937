#include "parshall/source/csv_file.h"

#include <arrow/array/data.h>
#include <arrow/buffer.h>
#include <arrow/type.h>

#include <atomic>
#include <cstring>

#include "parshall/base/arrow_status.h"
#include "parshall/base/strings.h"
#include "parshall/expr/to_arrow.h"
#include "parshall/source/csv_layout.h"
#include "parshall/source/guess_cells.h"
#include "parshall/source/row_floor.h"

namespace parshall {
namespace {

/// One column's cells of one block, in which an empty cell is null. It is the reader's inner loop.
class CellColumn {
 public:
  void Append(std::string_view cell, bool may_overread) {
    if (size_ + cell.size() + kWord > room_) Grow(cell.size());
    // One copy of a fixed size is much faster than a call, and most cells are short.
    if (may_overread && cell.size() <= kWord) {
      std::memcpy(data_ + size_, cell.data(), kWord);
    } else if (!cell.empty()) {
      std::memcpy(data_ + size_, cell.data(), cell.size());
    }
    size_ += cell.size();
    ends_.push_back(static_cast<int32_t>(size_));
  }

  void Reserve(size_t rows, size_t bytes) {
    ends_.reserve(rows + 1);
    Grow(bytes);
  }

  ArrayPtr Finish() {
    const int64_t rows = std::ssize(ends_) - 1;
    const int32_t* ends = ends_.data();
    const Bits valid = Bits::From(rows, [ends](int64_t row) { return ends[row + 1] > ends[row]; });
    return arrow::ArrayData::Make(arrow::utf8(), rows,
                                  {ToBitmap(valid), arrow::Buffer::FromVector(std::move(ends_)),
                                   arrow::SliceBuffer(bytes_, 0, static_cast<int64_t>(size_))});
  }

  static constexpr size_t kWord = 32;

 private:
  void Grow(size_t more) {
    room_ = 2 * size_ + more + kWord;
    Require(bytes_->Resize(static_cast<int64_t>(room_), /*shrink_to_fit=*/false));
    data_ = bytes_->mutable_data();
  }

  std::shared_ptr<arrow::ResizableBuffer> bytes_ = Unwrap(arrow::AllocateResizableBuffer(0));
  uint8_t* data_ = nullptr;
  size_t size_ = 0;
  size_t room_ = 0;
  std::vector<int32_t> ends_ = {0};
};

class CsvReader final : public PartitionReader {
 public:
  CsvReader(std::unique_ptr<TextBlocks> blocks, const CsvLayout& layout, bool count_ragged,
            const std::vector<DataFile::Column>& columns)
      : blocks_(std::move(blocks)), layout_(layout), count_ragged_(count_ragged) {
    for (const DataFile::Column& column : columns) indices_.push_back(column.index);
  }

  std::optional<Batch> Next() override {
    std::optional<TextBlock> block = blocks_->Next([this](std::string_view text, bool last) {
      const bool waits =
          !last && RowFloor(indices_.size()).WantsMoreLines(text, blocks_->newline());
      return waits ? 0 : layout_.FindEnd(text, last);
    });
    if (!block) return std::nullopt;
    const std::string_view text = block->text;
    Batch batch{.work = block->work};
    const size_t rows = expected_rows_;
    batch.lines.reserve(rows);
    std::vector<CellColumn> columns(indices_.size());
    for (CellColumn& column : columns) column.Reserve(rows, text.size() / layout_.count);
    for (CsvRecords records(text, block->first_line, layout_.dialect); records.Next();) {
      if (records.is_cut()) blocks_->Fail(records.line(), records.problem());
      if (!layout_.IsRow(records)) continue;
      batch.lines.push_back(records.line());
      if (layout_.IsRagged(records)) {
        AddRagged(records, columns);
      } else {
        AddRow(records, text, columns);
      }
    }
    batch.rows = std::ssize(batch.lines);
    expected_rows_ = batch.lines.size() + batch.lines.size() / 8;
    for (CellColumn& column : columns) batch.columns.push_back(column.Finish());
    return batch;
  }

 private:
  void AddRow(const CsvRecords& row, std::string_view text,
              std::vector<CellColumn>& columns) const {
    const std::string_view* cells = row.cells().data() + layout_.first;
    const size_t safe = text.size() - std::min(text.size(), CellColumn::kWord);
    for (size_t i = 0; i < indices_.size(); ++i) {
      const std::string_view cell = indices_[i] < 0 ? std::string_view() : cells[indices_[i]];
      // A cell that had escapes lies outside the text.
      const size_t offset =
          reinterpret_cast<uintptr_t>(cell.data()) - reinterpret_cast<uintptr_t>(text.data());
      columns[i].Append(cell, offset < safe);
    }
  }

  /// Its cells may have slipped into the wrong columns, so none of them is used.
  void AddRagged(const CsvRecords& row, std::vector<CellColumn>& columns) const {
    if (!count_ragged_)
      blocks_->Fail(row.line(), Concat(layout_.WhyRagged(row), kHowToCountRagged));
    for (size_t i = 0; i < indices_.size(); ++i) {
      columns[i].Append(indices_[i] == DataFile::kRaggedLine ? row.written() : "", false);
    }
  }

  std::unique_ptr<TextBlocks> blocks_;
  CsvLayout layout_;
  bool count_ragged_;
  std::vector<int> indices_;
  std::atomic<size_t> expected_rows_ = 0;
};

class Csv final : public DataFile {
 public:
  Csv(InputFile file, ReadOptions options, OpenText open)
      : file_(std::move(file)), options_(std::move(options)), open_(std::move(open)) {}

  FileContents Inspect() override {
    FileContents contents{.work = file_.size};
    const std::unique_ptr<TextBlocks> blocks = open_(&contents.notes);
    contents.text = TextFactsOf(*blocks);
    const CsvTable table = FindCsvTable(file_, *blocks, options_);
    layout_ = table.layout;
    contents.notes.insert(contents.notes.end(), table.notes.begin(), table.notes.end());
    for (const std::string& name : table.names) contents.guess.members.emplace_back().name = name;
    GuessCells(SampleCells(*blocks), layout_.dialect.delimiter, options_, &contents);
    return contents;
  }

  std::unique_ptr<PartitionReader> Open(int, const std::vector<Column>& columns) const override {
    return std::make_unique<CsvReader>(open_(nullptr), layout_, options_.text.count_ragged,
                                       columns);
  }

 private:
  std::vector<CellSample> SampleCells(TextBlocks& blocks) const {
    const TextBlock block =
        blocks
            .Next([this](std::string_view text, bool last) { return layout_.FindEnd(text, last); })
            .value_or(TextBlock());
    std::vector<CellSample> columns(layout_.count);
    CsvRecords records(block.text, 1, layout_.dialect);
    for (size_t rows = 0; rows < kSampledCells && records.Next();) {
      const bool is_bad_header =
          records.line() == layout_.header_line && records.problem() != nullptr;
      if (records.is_cut() || is_bad_header) blocks.Fail(records.line(), records.problem());
      if (!layout_.IsRow(records)) continue;
      if (layout_.IsRagged(records)) {
        if (options_.text.count_ragged) continue;
        blocks.Fail(records.line(), Concat(layout_.WhyRagged(records), kHowToCountRagged));
      }
      ++rows;
      for (size_t i = 0; i < columns.size(); ++i) {
        const std::string_view cell = records.cells()[layout_.first + i];
        if (!cell.empty()) columns[i].emplace_back(cell);
      }
    }
    return columns;
  }

  InputFile file_;
  ReadOptions options_;
  OpenText open_;
  CsvLayout layout_;
};

}  // namespace

std::unique_ptr<DataFile> DelimitedFile(const InputFile& file, ReadOptions options, OpenText open) {
  return std::make_unique<Csv>(file, std::move(options), std::move(open));
}

std::unique_ptr<DataFile> CsvFile(const InputFile& file, const ReadOptions& options) {
  return DelimitedFile(file, options, [file, options](std::vector<std::string>*) {
    return std::make_unique<TextBlocks>(file, options);
  });
}

}  // namespace parshall
