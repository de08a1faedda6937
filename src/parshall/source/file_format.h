#pragma once

#include <arrow/io/type_fwd.h>
#include <arrow/type_fwd.h>

#include <memory>
#include <string>
#include <vector>

#include "parshall/source/guess.h"
#include "parshall/source/listing.h"
#include "parshall/source/source.h"

namespace parshall {

/// What is learnt from a file's footer or first rows.
struct FileContents {
  /// The columns: typed, or text with a guess.
  arrow::FieldVector fields;
  Guess guess;
  /// The number of partitions that it makes.
  int pieces = 1;
  int64_t work = 0;
  std::vector<std::string> notes;
  /// Rows that were not looked at may have more columns.
  bool partial = false;
};

/// One file of a dataset. It holds no handle and little memory, as there may be very many.
class DataFile {
 public:
  virtual ~DataFile() = default;

  /// Called once, before anything else.
  virtual FileContents Inspect() = 0;
  /// After Inspect: makes its guess one of every row, and not only of the first.
  virtual void InspectAllRows(FileContents* /*contents*/, const Poll& /*poll*/) const {}
  /// Whether a column may be there although Inspect did not see it.
  virtual bool has_open_schema() const { return false; }

  struct Column {
    std::string name;
    /// Among the columns that Inspect gave; negative only with an open schema.
    int index = 0;
  };
  virtual std::unique_ptr<PartitionReader> Open(int piece,
                                                const std::vector<Column>& columns) const = 0;
  virtual std::optional<ColumnFacts> Facts(int /*piece*/, int /*column*/) const {
    return std::nullopt;
  }
};

class FooterCache;
std::shared_ptr<FooterCache> MakeFooterCache();

std::unique_ptr<DataFile> ParquetFile(const InputFile& file, std::shared_ptr<FooterCache> footers);
std::unique_ptr<DataFile> IpcFile(const InputFile& file);
std::unique_ptr<DataFile> CsvFile(const InputFile& file);
std::unique_ptr<DataFile> JsonLinesFile(const InputFile& file);

enum class Format : uint8_t { kParquet, kIpc, kCsv, kJsonLines };

/// By the file's name, or failing that its first bytes.
Format DetectFormat(const InputFile& file);
std::string_view FormatName(Format format);
bool IsNamedAsCompressed(const InputFile& file);
/// In lower case, and not counting that of a compression: ".csv" for "A.CSV.gz".
std::string ExtensionOf(const InputFile& file);

std::shared_ptr<arrow::io::RandomAccessFile> OpenBytes(const InputFile& file);
/// The file's first bytes, as many as it has.
std::string FirstBytes(const InputFile& file, int64_t count);

}  // namespace parshall
