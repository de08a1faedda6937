#include "parshall/source/parquet/row_group.h"

#include <arrow/array/array_base.h>
#include <arrow/array/concatenate.h>
#include <arrow/record_batch.h>
#include <parquet/arrow/reader.h>
#include <parquet/file_reader.h>
#include <parquet/size_statistics.h>

#include <algorithm>
#include <deque>
#include <map>
#include <mutex>

#include "parshall/source/files/ranges.h"
#include "parshall/source/parquet/column.h"
#include "parshall/source/parquet/footer.h"
#include "parshall/source/parquet/page_index.h"
#include "parshall/source/parquet/parts.h"
#include "parshall/source/times/array_leaves.h"
#include "parshall/source/times/julian.h"

namespace parshall {
namespace {

/// Fewer where the rows are long, so that a batch stays small.
int64_t RowsPerBatch(const parquet::RowGroupMetaData& group, const std::vector<int>& leaves) {
  constexpr double kBatchBytes = 16 << 20;
  double bytes = 1;
  for (const int leaf : leaves) {
    const auto chunk = group.ColumnChunk(leaf);
    const auto sizes = chunk->size_statistics();
    const int64_t decoded = sizes ? sizes->unencoded_byte_array_data_bytes.value_or(0) : 0;
    bytes += static_cast<double>(std::max({int64_t{0}, chunk->total_uncompressed_size(), decoded}));
  }
  const double fitting = kBatchBytes * static_cast<double>(group.num_rows()) / bytes;
  return static_cast<int64_t>(
      std::clamp(fitting, 16.0, static_cast<double>(BatchRows(leaves.size()))));
}

/// Arrow's reader gives only whole batches, so the ranges grow to those.
RowRanges InWholeBatches(const RowRanges& wanted, int64_t batch_rows, int64_t rows) {
  RowRanges ranges;
  for (const RowRange& range : wanted) {
    const int64_t first = range.first / batch_rows * batch_rows;
    const int64_t end = std::min(rows, (range.end + batch_rows - 1) / batch_rows * batch_rows);
    if (ranges.empty() || first > ranges.back().end) ranges.push_back({first, end});
    ranges.back().end = end;
  }
  return ranges;
}

/// Threads follow each other from part to part without overtaking, so that one row group is
/// decoded on several cores and every batch still gets the same rows of each part.
class RowGroupReader final : public PartitionReader {
 public:
  RowGroupReader(const InputFile& file, std::shared_ptr<const Footer> footer, int row_group,
                 const std::vector<DataFile::Column>& columns, const RowRanges& rows)
      : file_(file),
        footer_(std::move(footer)),
        row_group_(row_group),
        group_(footer_->metadata->RowGroup(row_group)),
        wanted_({{0, group_->num_rows()}}) {
    std::vector<int> leaves;
    for (const DataFile::Column& column : columns) {
      const auto& field = footer_->manifest.schema_fields[column.index];
      const std::vector<ColumnPart> parts = PartsOf(field, column.need, *group_);
      for (const ColumnPart& part : parts) {
        Stage& stage = stages_.emplace_back();
        stage.part = part;
        stage.name = column.name;
        leaves.insert(leaves.end(), part.leaves.begin(), part.leaves.end());
      }
      parts_of_columns_.push_back(parts.size());
    }
    batch_rows_ = RowsPerBatch(*group_, leaves);
    if (!rows.empty()) PassOverPages(rows, leaves);
    OpenFile();
  }

  std::optional<Batch> Next() override {
    std::unique_lock held(entrance_);
    const int64_t done = rows_given_;
    if (done >= group_->num_rows()) return std::nullopt;
    const int64_t first = std::max(done, wanted_[range_].first);
    Batch batch{.rows = std::min(batch_rows_, wanted_[range_].end - first),
                .first_row = footer_->first_rows[row_group_] + first};
    rows_given_ = first + batch.rows;
    if (rows_given_ == wanted_[range_].end) ++range_;
    if (range_ == wanted_.size()) rows_given_ = group_->num_rows();
    batch.work = rows_given_ - done;
    batch.passed_over = batch.work - batch.rows;
    std::vector<PartRows> parts;
    for (Stage& stage : stages_) {
      held = std::unique_lock(stage.mutex);  // Takes this lock before it lets go of the last.
      if (stage.failure) std::rethrow_exception(stage.failure);
      try {
        parts.push_back(Guarded(file_.path, [&] { return Read(stage, first, batch.rows); }));
      } catch (...) {
        stage.failure = std::current_exception();
        throw;
      }
    }
    held.unlock();
    std::span<const PartRows> rest = parts;
    for (const size_t count : parts_of_columns_) {
      batch.columns.push_back(Assemble(rest.first(count)));
      rest = rest.subspan(count);
    }
    return batch;
  }

 private:
  struct Stage {
    std::mutex mutex;
    ColumnPart part;
    std::string name;
    /// The pages of its first leaf that our decoder reads, unless that is all of them.
    std::vector<PageRun> runs;
    bool is_open = false;
    std::unique_ptr<ParquetColumn> ours;
    std::unique_ptr<ParquetListColumn> ours_in_list;
    /// The reader of each INT96 leaf.
    std::map<int, Int96Column> int96;
    std::unique_ptr<arrow::RecordBatchReader> arrows;
    /// How many rows those of Arrow have given.
    int64_t arrows_rows = 0;
    /// A decoder that has failed must not be run again by the next thread.
    std::exception_ptr failure;
  };

  const parquet::ColumnDescriptor& Leaf(int leaf) const {
    return *footer_->metadata->schema()->Column(leaf);
  }
  bool IsInt96(int leaf) const { return Leaf(leaf).physical_type() == parquet::Type::INT96; }
  bool IsJulian(int leaf) const { return footer_->calendar.IsJulian(Leaf(leaf)); }

  bool MayBeOurs(const ColumnPart& part) const {
    // Arrow's reader knows the faults of its forerunner's files.
    if (part.leaves.empty() || footer_->metadata->writer_version().application_ == "parquet-cpp")
      return false;
    return part.use == Use::kNulls ||
           (part.field().is_leaf() &&
            CompactType(Leaf(part.leaves[0]), part.field().field->type()));
  }

  void PassOverPages(const RowRanges& rows, const std::vector<int>& leaves) {
    batch_rows_ = std::min(batch_rows_, kSliceRows);
    wanted_ = InWholeBatches(rows, batch_rows_, group_->num_rows());
    const PageIndex index(file_, *group_, leaves, /*with_bounds=*/false);
    for (Stage& stage : stages_) {
      if (MayBeOurs(stage.part) && !stage.part.is_in_list())
        stage.runs = index.RunsFor(stage.part.leaves[0], wanted_);
    }
  }

  void OpenFile() {
    std::vector<arrow::io::ReadRange> ranges;
    for (const Stage& stage : stages_) {
      for (const PageRun& run : stage.runs) ranges.push_back(run.bytes);
      if (!stage.runs.empty()) continue;
      for (const int leaf : stage.part.leaves) {
        ranges.push_back(BytesOfChunk(*group_->ColumnChunk(leaf)));
        if (MayBeOurs(stage.part)) break;
      }
    }
    if (!stages_.empty()) bytes_ = OpenRanges(file_, ranges);
  }

  PartRows Read(Stage& stage, int64_t first, int64_t rows) {
    const ColumnPart& part = stage.part;
    if (!std::exchange(stage.is_open, true) && MayBeOurs(part)) OpenOurs(stage);
    PartRows read{.part = &part};
    if (stage.ours_in_list) read.array = stage.ours_in_list->Read(first, rows, &read.around);
    if (stage.ours) {
      read.array = stage.ours->Read(first, rows);
      for (const Validity& around : stage.ours->validity())
        read.around.push_back({rows, around.bits});
    }
    if (read.array) {
      if (part.use != Use::kNulls) read.array = InOurCalendar(stage, read.array, part.leaves[0]);
      return read;
    }
    stage.ours = nullptr;
    stage.ours_in_list = nullptr;
    for (; stage.arrows_rows < first; stage.arrows_rows += batch_rows_)
      ReadByArrow(stage, batch_rows_);
    stage.arrows_rows += rows;
    return RowsOfPart(part, ReadByArrow(stage, rows));
  }

  void OpenOurs(Stage& stage) const {
    const ColumnPart& part = stage.part;
    const ArrowTypePtr type = part.use == Use::kNulls ? nullptr : part.field().field->type();
    const bool compact = part.use == Use::kValues && !IsJulian(part.leaves[0]);
    StoredChunk chunk{bytes_, FileProperties(file_), group_.get(), part.leaves[0], stage.runs};
    if (part.is_in_list()) {
      stage.ours_in_list = ParquetListColumn::Open(std::move(chunk), type, part.Levels(), compact);
      return;
    }
    chunk.end_row = wanted_.back().end;
    stage.ours = type ? ParquetColumn::Open(std::move(chunk), type, part.Defined(), compact)
                      : ParquetColumn::OpenNulls(std::move(chunk), part.Defined());
  }

  ArrayPtr InOurCalendar(const Stage& stage, const ArrayPtr& values, int leaf) const {
    try {
      return IsJulian(leaf) ? Rebased(values, footer_->calendar.zone()) : values;
    } catch (const Error& error) {
      throw Error(error.kind(), Concat(PlaceOf(stage), ": ", error.what()));
    }
  }

  /// The whole column, with only the part's leaves.
  ArrayPtr ReadByArrow(Stage& stage, int64_t rows) {
    const std::vector<int>& leaves = stage.part.leaves;
    const parquet::arrow::SchemaField& column = *stage.part.path[0];
    const bool flat_int96 = column.is_leaf() && IsInt96(leaves[0]);
    ArrayPtr array = flat_int96 ? Int96Of(stage, leaves[0]).Read(rows, column.field->type())
                                : ReadStored(stage, rows);
    if (std::ranges::none_of(leaves, [&](int leaf) { return IsInt96(leaf) || IsJulian(leaf); }))
      return array;
    return WithLeaves(array, [&](ArrayPtr values, size_t number, const Bits& filled) {
      const int leaf = leaves.at(number);
      if (IsInt96(leaf) && !flat_int96) values = Int96Of(stage, leaf).Fill(values, filled);
      return InOurCalendar(stage, values, leaf);
    });
  }

  Int96Column& Int96Of(Stage& stage, int leaf) {
    if (!stage.int96.contains(leaf)) {
      const std::scoped_lock lock(opening_);
      if (!int96_reader_)
        int96_reader_ =
            parquet::ParquetFileReader::Open(bytes_, FileProperties(file_), footer_->metadata);
      stage.int96.try_emplace(leaf, int96_reader_->RowGroup(row_group_)->Column(leaf));
    }
    return stage.int96.at(leaf);
  }

  void OpenArrows(Stage& stage) {
    const std::scoped_lock lock(opening_);
    if (!arrow_reader_) {
      parquet::ArrowReaderProperties properties = ArrowProperties();
      properties.set_batch_size(batch_rows_);
      arrow_reader_ = Unwrap(
          parquet::arrow::FileReader::Make(
              arrow::default_memory_pool(),
              parquet::ParquetFileReader::Open(bytes_, FileProperties(file_), footer_->metadata),
              properties),
          Damaged(file_.path));
    }
    stage.arrows = Unwrap(arrow_reader_->GetRecordBatchReader({row_group_}, stage.part.leaves),
                          PlaceOf(stage));
  }

  ArrayPtr ReadStored(Stage& stage, int64_t rows) {
    if (!stage.arrows) OpenArrows(stage);
    const std::string place = PlaceOf(stage);
    arrow::ArrayVector parts;
    while (rows > 0) {
      const auto part = Unwrap(stage.arrows->Next(), place);
      if (!part || part->num_columns() != 1 || part->num_rows() > rows) {
        throw Error(ErrorKind::kData, place + ": it does not have the rows that the footer says");
      }
      rows -= part->num_rows();
      parts.push_back(part->column(0));
    }
    return (parts.size() == 1 ? parts[0] : Unwrap(arrow::Concatenate(parts), place))->data();
  }

  std::string PlaceOf(const Stage& stage) const {
    return Concat(Damaged(file_.path), " in row group ", std::to_string(row_group_), ", column ",
                  Quoted(stage.name));
  }

  InputFile file_;
  std::shared_ptr<const Footer> footer_;
  int row_group_;
  std::unique_ptr<parquet::RowGroupMetaData> group_;
  RowRanges wanted_;
  int64_t batch_rows_ = 0;
  std::shared_ptr<arrow::io::RandomAccessFile> bytes_;
  /// For each column, how many of the stages read it.
  std::vector<size_t> parts_of_columns_;

  std::mutex entrance_;
  int64_t rows_given_ = 0;
  size_t range_ = 0;
  std::mutex opening_;
  /// Made only if a column needs it, as that takes time for each column of the file.
  std::unique_ptr<parquet::arrow::FileReader> arrow_reader_;
  std::unique_ptr<parquet::ParquetFileReader> int96_reader_;
  std::deque<Stage> stages_;
};

}  // namespace

std::unique_ptr<PartitionReader> OpenRowGroup(const InputFile& file,
                                              std::shared_ptr<const Footer> footer, int row_group,
                                              const std::vector<DataFile::Column>& columns,
                                              const RowRanges& rows) {
  return std::make_unique<RowGroupReader>(file, std::move(footer), row_group, columns, rows);
}

}  // namespace parshall
