#include "parshall/frame/write_parquet.h"

#include <arrow/io/file.h>
#include <arrow/record_batch.h>
#include <arrow/type.h>
#include <arrow/util/byte_size.h>
#include <parquet/arrow/writer.h>

#include <set>

#include "parshall/base/arrow_status.h"
#include "parshall/base/staged_folder.h"
#include "parshall/base/strings.h"
#include "parshall/expr/expr.h"

namespace parshall {
namespace {

void RequireWritable(const arrow::Schema& schema) {
  if (schema.num_fields() == 0) TypeError("a frame with no columns cannot be written");
  std::set<std::string> names;
  for (const auto& field : schema.fields()) {
    if (!names.insert(Lower(field->name())).second) {
      TypeError(Concat("the column ", Quoted(field->name()), " is there twice; rename one"));
    }
  }
}

void WriteFile(Results& results, const std::string& file, const std::string& place) {
  constexpr int64_t kRowGroupBytes = 128 << 20;
  const auto output = Unwrap(arrow::io::FileOutputStream::Open(file), place);
  const auto writer = Unwrap(
      parquet::arrow::FileWriter::Open(
          *results.schema(), arrow::default_memory_pool(), output,
          parquet::WriterProperties::Builder().compression(parquet::Compression::SNAPPY)->build(),
          parquet::ArrowWriterProperties::Builder().store_schema()->build()),
      place);
  int64_t bytes = 0;
  while (const BatchPtr batch = results.Next()) {
    // A row group is held in memory until it ends.
    if (bytes > kRowGroupBytes) {
      Require(writer->NewBufferedRowGroup(), place);
      bytes = 0;
    }
    bytes += arrow::util::ReferencedBufferSize(*batch).ValueOr(0);
    Require(writer->WriteRecordBatch(*batch), place);
  }
  Require(writer->Close(), place);
  Require(output->Close(), place);
}

}  // namespace

void WriteParquet(Results& results, const std::string& path, WriteMode mode) {
  RequireWritable(*results.schema());
  const bool exists = PathExists(path);
  if (exists && mode == WriteMode::kIgnore) return;
  if (exists && mode == WriteMode::kError) {
    throw Error(ErrorKind::kSuite,
                path + " exists already; write with the mode overwrite or append");
  }
  StagedFolder folder(path);
  const std::string name = Concat("part-", folder.token(), ".parquet");
  WriteFile(results, folder.PathOf(name), "cannot write " + path);
  results.action().Succeed([&] {
    if (mode == WriteMode::kAppend) return folder.Append(name);
    folder.Publish(/*replace=*/mode == WriteMode::kOverwrite);
  });
}

}  // namespace parshall
