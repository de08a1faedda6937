#include "parshall/quarantine/part_writer.h"

#include <arrow/array/util.h>
#include <arrow/filesystem/filesystem.h>
#include <arrow/io/compressed.h>
#include <arrow/io/memory.h>
#include <arrow/ipc/reader.h>
#include <arrow/ipc/writer.h>
#include <arrow/record_batch.h>
#include <arrow/util/compression.h>

#include <filesystem>
#include <map>
#include <optional>
#include <set>

#include "parshall/base/arrow_status.h"
#include "parshall/base/strings.h"
#include "parshall/io/file_system.h"
#include "parshall/io/staged_folder.h"
#include "parshall/quarantine/text_rows.h"
#include "parshall/source/parquet/writer.h"

namespace parshall {

using Stream = std::shared_ptr<arrow::io::OutputStream>;

OutputFormat OutputFormat::Of(const std::string& target) {
  using enum Kind;
  static const std::map<std::string, Compression> kCompressions = {{".gz", Compression::kGzip},
                                                                   {".gzip", Compression::kGzip},
                                                                   {".zst", Compression::kZstd},
                                                                   {".zstd", Compression::kZstd}};
  static const std::map<std::string, Kind> kKinds = {
      {".parquet", kParquet}, {".parq", kParquet},    {".pq", kParquet},
      {".csv", kCsv},         {".tsv", kCsv},         {".tab", kCsv},
      {".json", kJsonLines},  {".jsonl", kJsonLines}, {".ndjson", kJsonLines}};
  static const std::set<std::string> kOthers = {".arrow", ".arrows", ".feather", ".ipc",
                                                ".orc",   ".avro",   ".xlsx",    ".xls",
                                                ".txt",   ".zip",    ".bz2",     ".xz"};
  std::filesystem::path name(Lower(target));
  OutputFormat format;
  if (const auto found = kCompressions.find(name.extension()); found != kCompressions.end()) {
    format.compression = found->second;
    name = name.stem();
  }
  const auto kind = kKinds.find(name.extension());
  format.folder = kind == kKinds.end();
  if (!format.folder) format.kind = kind->second;
  if (name.extension() == ".tsv" || name.extension() == ".tab") format.delimiter = '\t';
  if (kOthers.contains(name.extension()) ||
      (format.kind == kParquet && format.compression != Compression::kNone)) {
    throw Error(ErrorKind::kSuite,
                Concat("cannot write ", target,
                       ": rows are written as .parquet, .csv, .tsv or .jsonl, or to a folder"));
  }
  return format;
}

class PartWriter::File {
 public:
  File(const Destination& destination, const std::shared_ptr<arrow::Schema>& schema, Stream output,
       bool threads)
      : destination_(destination),
        place_("cannot write " + destination.target),
        output_(std::move(output)) {
    const OutputFormat& format = destination.format;
    if (format.kind == OutputFormat::Kind::kRelay) {
      relay_ = UnwrapIo(arrow::ipc::MakeStreamWriter(output_, schema), place_);
      return;
    }
    if (format.kind != OutputFormat::Kind::kCsv) RequireDistinctNames(*schema);
    if (format.kind == OutputFormat::Kind::kParquet) {
      parquet_.emplace(*schema, output_, place_,
                       ParquetWriter::Options{.threads = threads, .int96 = format.int96});
      return;
    }
    if (format.compression != OutputFormat::Compression::kNone) {
      const bool gzip = format.compression == OutputFormat::Compression::kGzip;
      codec_ = Unwrap(
          arrow::util::Codec::Create(gzip ? arrow::Compression::GZIP : arrow::Compression::ZSTD,
                                     /*compression_level=*/3));
      output_ = UnwrapIo(arrow::io::CompressedOutputStream::Make(codec_.get(), output_), place_);
    }
    if (format.kind == OutputFormat::Kind::kCsv) Put(CsvHeader(*schema, Style()));
    // RecordBatch::MakeEmpty takes no nested extension type.
    arrow::ArrayVector empty;
    for (const auto& field : schema->fields()) {
      empty.push_back(Unwrap(arrow::MakeArrayOfNull(field->type(), 0), place_));
    }
    Write(*arrow::RecordBatch::Make(schema, 0, empty));
  }

  void Write(const arrow::RecordBatch& batch) {
    if (parquet_) return parquet_->Write(batch);
    if (relay_) return RequireIo(relay_->WriteRecordBatch(batch), place_);
    if (destination_.format.kind == OutputFormat::Kind::kCsv) return Put(CsvLines(batch, Style()));
    Put(destination_.records ? ExtendedJsonLines(batch, *destination_.records) : JsonLines(batch));
  }

  int64_t size() const { return UnwrapIo(output_->Tell(), place_); }

  void Close() {
    if (parquet_) return parquet_->Close();
    if (relay_) RequireIo(relay_->Close(), place_);
    RequireIo(output_->Close(), place_);
  }

 private:
  CsvStyle Style() const {
    return {destination_.format.delimiter, destination_.format.disarms_formulas};
  }
  void Put(const std::string& text) { RequireIo(output_->Write(text), place_); }

  const Destination& destination_;
  std::string place_;
  std::unique_ptr<arrow::util::Codec> codec_;
  Stream output_;
  std::optional<ParquetWriter> parquet_;
  std::shared_ptr<arrow::ipc::RecordBatchWriter> relay_;
};

PartWriter::PartWriter(Destination destination, std::shared_ptr<arrow::Schema> schema, bool threads)
    : destination_(std::move(destination)), schema_(std::move(schema)), threads_(threads) {
  File(destination_, schema_, std::make_shared<arrow::io::MockOutputStream>(), false).Close();
}

PartWriter::~PartWriter() = default;

void PartWriter::StartFile() {
  names_.push_back(RandomToken() + (destination_.format.folder ? ".parquet" : ""));
  const Location file = Locate(Concat(destination_.scratch, "/", names_.back()));
  file_ = std::make_unique<File>(
      destination_, schema_,
      UnwrapIo(file.system->OpenOutputStream(file.path), "cannot write " + destination_.target),
      threads_);
}

void PartWriter::Write(const arrow::RecordBatch& batch) {
  // S3 moves at most 5 GB at once.
  constexpr int64_t kFileBytes = 1 << 30;
  if (batch.num_rows() == 0) return;
  if (!file_) StartFile();
  file_->Write(batch);
  if (destination_.format.folder && file_->size() > kFileBytes) Close();
}

void PartWriter::Relay(const std::string& name) {
  const std::string place = "cannot write " + destination_.target;
  const Location file = Locate(Concat(destination_.scratch, "/", name));
  const auto reader = UnwrapIo(arrow::ipc::RecordBatchStreamReader::Open(
                                   UnwrapIo(file.system->OpenInputStream(file.path), place)),
                               place);
  while (const BatchPtr batch = UnwrapIo(reader->Next(), place)) Write(*batch);
  RequireIo(file.system->DeleteFile(file.path), place);
}

std::vector<std::string> PartWriter::Close() {
  if (file_) std::exchange(file_, nullptr)->Close();
  return names_;
}

std::string PartWriter::WriteEmpty() {
  StartFile();
  return Close().back();
}

}  // namespace parshall
