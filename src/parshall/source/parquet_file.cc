#include <arrow/array/array_base.h>
#include <arrow/array/concatenate.h>
#include <arrow/record_batch.h>
#include <arrow/type_traits.h>
#include <parquet/arrow/reader.h>
#include <parquet/arrow/schema.h>
#include <parquet/exception.h>
#include <parquet/file_reader.h>
#include <parquet/metadata.h>
#include <parquet/size_statistics.h>

#include <algorithm>
#include <deque>
#include <mutex>

#include "parshall/base/arrow_status.h"
#include "parshall/base/strings.h"
#include "parshall/source/file_format.h"
#include "parshall/source/file_system.h"
#include "parshall/source/parquet_statistics.h"

namespace parshall {
namespace {

parquet::ReaderProperties FileProperties(const InputFile& file) {
  parquet::ReaderProperties properties;
  // Page by page, so that memory does not depend on the size of a row group.
  properties.enable_buffered_stream();
  properties.set_buffer_size(IsRemote(file.path) ? 1 << 22 : 1 << 16);  // Each read is a request.
  properties.set_page_checksum_verification(true);
  return properties;
}

parquet::ArrowReaderProperties ArrowProperties() {
  parquet::ArrowReaderProperties properties(/*use_threads=*/false);
  properties.set_pre_buffer(false);
  // As nanoseconds, Arrow's default, Spark's 9999-12-31 would wrap to 1816.
  properties.set_coerce_int96_timestamp_unit(arrow::TimeUnit::MICRO);
  return properties;
}

std::string Damaged(const std::string& path) { return path + ": cannot be read as Parquet"; }

/// Parquet's lower layer throws where the rest of Arrow returns a Status.
template <class Read>
auto Guarded(const std::string& path, Read read) {
  try {
    return read();
  } catch (const parquet::ParquetStatusException& error) {
    Require(error.status(), Damaged(path));
    throw;
  } catch (const parquet::ParquetException& error) {
    throw Error(ErrorKind::kData, Concat(Damaged(path), ": ", error.what()));
  }
}

struct Footer {
  std::shared_ptr<parquet::FileMetaData> metadata;
  parquet::arrow::SchemaManifest manifest;
  /// For each row group, the rows before it.
  std::vector<int64_t> first_rows;
};

void CollectLeaves(const parquet::arrow::SchemaField& field, std::vector<int>* leaves) {
  if (field.is_leaf()) leaves->push_back(field.column_index);
  for (const auto& child : field.children) CollectLeaves(child, leaves);
}

/// A chunk that outgrew its dictionary would have to be hashed to be read as one.
bool IsAllDictionary(const parquet::ColumnChunkMetaData& chunk) {
  return chunk.type() == parquet::Type::BYTE_ARRAY && !chunk.encoding_stats().empty() &&
         std::ranges::all_of(chunk.encoding_stats(), [](const parquet::PageEncodingStats& pages) {
           return pages.page_type == parquet::PageType::DICTIONARY_PAGE ||
                  pages.encoding == parquet::Encoding::RLE_DICTIONARY ||
                  pages.encoding == parquet::Encoding::PLAIN_DICTIONARY;
         });
}

/// Fewer where the rows are long, so that a batch stays small.
int64_t RowsPerBatch(const Footer& footer, const parquet::RowGroupMetaData& group,
                     const std::vector<DataFile::Column>& columns) {
  constexpr double kBatchBytes = 16 << 20;
  std::vector<int> leaves;
  for (const auto& column : columns)
    CollectLeaves(footer.manifest.schema_fields[column.index], &leaves);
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

/// Threads follow each other from column to column without overtaking, so that one row group is
/// decoded on several cores and every batch still gets the same rows of each column.
class RowGroupReader final : public PartitionReader {
 public:
  RowGroupReader(const InputFile& file, const Footer& footer, int row_group,
                 const std::vector<DataFile::Column>& columns)
      : path_(file.path) {
    const auto group = footer.metadata->RowGroup(row_group);
    batch_rows_ = RowsPerBatch(footer, *group, columns);
    next_row_ = footer.first_rows[row_group];
    end_row_ = next_row_ + group->num_rows();
    if (columns.empty()) return;
    parquet::ArrowReaderProperties properties = ArrowProperties();
    properties.set_batch_size(batch_rows_);
    for (const DataFile::Column& column : columns) {
      const auto& field = footer.manifest.schema_fields[column.index];
      if (field.is_leaf() && arrow::is_base_binary_like(field.field->type()->id()) &&
          IsAllDictionary(*group->ColumnChunk(field.column_index))) {
        properties.set_read_dictionary(field.column_index, true);
      }
    }
    reader_ = Unwrap(parquet::arrow::FileReader::Make(
                         arrow::default_memory_pool(),
                         parquet::ParquetFileReader::Open(OpenBytes(file), FileProperties(file),
                                                          footer.metadata),
                         properties),
                     Damaged(path_));
    for (const DataFile::Column& column : columns) {
      std::vector<int> leaves;
      CollectLeaves(footer.manifest.schema_fields[column.index], &leaves);
      Stage& stage = stages_.emplace_back();
      stage.place = Concat(Damaged(path_), " in row group ", std::to_string(row_group), ", column ",
                           Quoted(column.name));
      stage.batches = Unwrap(reader_->GetRecordBatchReader({row_group}, leaves), stage.place);
    }
  }

  std::optional<Batch> Next() override {
    std::unique_lock held(entrance_);
    if (next_row_ >= end_row_) return std::nullopt;
    Batch batch{.rows = std::min(batch_rows_, end_row_ - next_row_), .first_row = next_row_};
    batch.work = batch.rows;
    next_row_ += batch.rows;
    for (Stage& stage : stages_) {
      held = std::unique_lock(stage.mutex);  // Takes this lock before it lets go of the last.
      if (stage.failure) std::rethrow_exception(stage.failure);
      try {
        batch.columns.push_back(Guarded(path_, [&] { return Read(stage, batch.rows); }));
      } catch (...) {
        stage.failure = std::current_exception();
        throw;
      }
    }
    return batch;
  }

 private:
  struct Stage {
    std::mutex mutex;
    std::string place;
    std::unique_ptr<arrow::RecordBatchReader> batches;
    /// A decoder that has failed must not be run again by the next thread.
    std::exception_ptr failure;
  };

  static ArrayPtr Read(Stage& stage, int64_t rows) {
    arrow::ArrayVector parts;
    while (rows > 0) {
      const auto part = Unwrap(stage.batches->Next(), stage.place);
      if (!part || part->num_columns() != 1 || part->num_rows() > rows) {
        throw Error(ErrorKind::kData,
                    stage.place + ": it does not have the rows that the footer says");
      }
      rows -= part->num_rows();
      parts.push_back(part->column(0));
    }
    return (parts.size() == 1 ? parts[0] : Unwrap(arrow::Concatenate(parts), stage.place))->data();
  }

  std::string path_;
  int64_t batch_rows_ = 0;
  std::mutex entrance_;
  int64_t next_row_ = 0;
  int64_t end_row_ = 0;
  std::unique_ptr<parquet::arrow::FileReader> reader_;
  std::deque<Stage> stages_;
};

}  // namespace

/// The footers of the files being read. Keeping all of them would make memory grow with the input.
class FooterCache {
 public:
  std::shared_ptr<const Footer> Get(const InputFile& file) {
    constexpr size_t kKept = 16;
    const std::scoped_lock lock(mutex_);
    for (const auto& [path, footer] : recent_) {
      if (path == file.path) return footer;
    }
    auto footer = std::make_shared<Footer>();
    footer->metadata =
        parquet::ParquetFileReader::Open(OpenBytes(file), FileProperties(file))->metadata();
    Require(parquet::arrow::SchemaManifest::Make(footer->metadata->schema(),
                                                 footer->metadata->key_value_metadata(),
                                                 ArrowProperties(), &footer->manifest),
            Damaged(file.path));
    int64_t rows = 0;
    for (int i = 0; i < footer->metadata->num_row_groups(); ++i) {
      footer->first_rows.push_back(rows);
      const auto group = footer->metadata->RowGroup(i);
      if (group->num_columns() > 0 && !group->ColumnChunk(0)->file_path().empty()) {
        throw Error(ErrorKind::kData,
                    file.path + ": this only describes other files; give their folder");
      }
      const int64_t more = group->num_rows();
      if (more < 0 || more > footer->metadata->num_rows() - rows) Miscounted(file);
      rows += more;
    }
    if (rows != footer->metadata->num_rows()) Miscounted(file);
    if (recent_.size() == kKept) recent_.pop_back();
    return recent_.emplace_front(file.path, footer).second;
  }

 private:
  [[noreturn]] static void Miscounted(const InputFile& file) {
    throw Error(ErrorKind::kData, Damaged(file.path) + ": the footer's row counts do not add up");
  }

  std::mutex mutex_;
  std::deque<std::pair<std::string, std::shared_ptr<const Footer>>> recent_;
};

namespace {

class Parquet final : public DataFile {
 public:
  Parquet(InputFile file, std::shared_ptr<FooterCache> footers)
      : file_(std::move(file)), footers_(std::move(footers)) {}

  FileContents Inspect() override {
    const auto footer = Guarded(file_.path, [&] { return footers_->Get(file_); });
    FileContents contents{.pieces = footer->metadata->num_row_groups(),
                          .work = footer->metadata->num_rows()};
    for (const auto& field : footer->manifest.schema_fields) contents.fields.push_back(field.field);
    return contents;
  }

  std::unique_ptr<PartitionReader> Open(int piece,
                                        const std::vector<Column>& columns) const override {
    return Guarded(file_.path, [&] {
      return std::make_unique<RowGroupReader>(file_, *footers_->Get(file_), piece, columns);
    });
  }

  std::optional<ColumnFacts> Facts(int piece, int column) const override {
    return Guarded(file_.path, [&]() -> std::optional<ColumnFacts> {
      const auto footer = footers_->Get(file_);
      const auto& field = footer->manifest.schema_fields[column];
      if (!field.is_leaf()) return std::nullopt;
      return ExactFacts(*footer->metadata, piece, field.column_index, field.field->type());
    });
  }

 private:
  InputFile file_;
  std::shared_ptr<FooterCache> footers_;
};

}  // namespace

std::shared_ptr<FooterCache> MakeFooterCache() { return std::make_shared<FooterCache>(); }

std::unique_ptr<DataFile> ParquetFile(const InputFile& file, std::shared_ptr<FooterCache> footers) {
  return std::make_unique<Parquet>(file, std::move(footers));
}

}  // namespace parshall
