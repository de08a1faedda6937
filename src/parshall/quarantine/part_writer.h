#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "parshall/base/arrow_fwd.h"
#include "parshall/quarantine/part_columns.h"
#include "parshall/quarantine/text_rows.h"

namespace parshall {

/// What a path's name asks for.
struct OutputFormat {
  enum class Kind : uint8_t { kParquet, kCsv, kJsonLines, kRelay };
  enum class Compression : uint8_t { kNone, kGzip, kZstd };

  /// Throws for a format that is read but not written.
  static OutputFormat Of(const std::string& target);

  /// kRelay is Arrow IPC, by which a worker hands its rows to the writer of a single file.
  Kind kind = Kind::kParquet;
  bool folder = false;
  char delimiter = ',';
  Compression compression = Compression::kNone;
  bool int96 = false;
  /// As CsvStyle::disarms_formulas.
  bool disarms_formulas = false;
};

/// Where one part's rows go, in a form that can be sent to a worker.
struct Destination {
  /// The path as the user gave it, for messages.
  std::string target;
  std::string scratch;
  OutputFormat format;
  /// Set if the rows are JSON objects as they were written: see ExtendedJsonLines.
  std::optional<RecordEdits> records;
  /// The columns whose timestamps have no zone and mean UTC, which the output must say.
  std::vector<std::string> instants;
  CellForms cells;
};

/// Writes one attempt's rows to new files in the destination's hidden folder.
class PartWriter {
 public:
  /// Throws if the format cannot hold these columns.
  PartWriter(Destination destination, std::shared_ptr<arrow::Schema> schema, bool threads);
  ~PartWriter();
  PartWriter(const PartWriter&) = delete;
  PartWriter& operator=(const PartWriter&) = delete;

  void Write(const arrow::RecordBatch& batch);
  /// Writes the rows of a worker's kRelay file.
  void Relay(const std::string& name);
  /// The files' names, in order. Without rows there is none.
  std::vector<std::string> Close();
  /// Closes with a file of no rows, and gives its name.
  std::string WriteEmpty();

 private:
  class File;

  void StartFile();

  Destination destination_;
  std::shared_ptr<arrow::Schema> schema_;
  bool threads_;
  std::unique_ptr<File> file_;
  std::vector<std::string> names_;
};

}  // namespace parshall
