#pragma once

#include <arrow/type_fwd.h>

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "parshall/aggregate/aggregator.h"
#include "parshall/source/data.h"
#include "parshall/types/arrow_vector.h"

namespace parshall {

/// Called now and then during slow work. It cancels the work by throwing.
using Poll = std::function<void()>;

struct Batch {
  int64_t rows = 0;
  /// One for each column that was asked for, in that order. Its Arrow type may be any that
  /// decodes to the column's Type; a guessed column's is text.
  std::vector<ArrayPtr> columns;
  /// Counted from 0 in the file or stream.
  int64_t first_row = 0;
  /// In place of that, for a text file: the line on which each row starts.
  std::vector<int64_t> lines;
  /// How much of Source::work() this batch stands for.
  int64_t work = 0;

  /// A row's line, or else its number counted from 1.
  int64_t Number(int64_t row) const { return lines.empty() ? first_row + row + 1 : lines[row]; }
  /// "orders.csv, line 12".
  std::string Place(const std::string& file, int64_t row) const;
};

/// Several threads may call Next at once. Each batch goes to exactly one of them, which is how one
/// large file keeps every core busy.
class PartitionReader {
 public:
  virtual ~PartitionReader() = default;
  virtual std::optional<Batch> Next() = 0;
};

/// Data as numbered partitions. Any process that opens the same files numbers them the same.
/// All methods may be called from several threads.
class Source {
 public:
  virtual ~Source() = default;

  virtual const Schema& schema() const = 0;
  /// The type that a column is handed to users in, unless it is guessed.
  virtual std::shared_ptr<arrow::DataType> arrow_type(int column) const = 0;
  virtual int64_t partitions() const = 0;
  /// The file that holds a partition; empty for a stream.
  virtual std::string FileOf(int64_t /*partition*/) const { return {}; }
  virtual std::optional<ColumnFacts> Facts(int64_t /*partition*/, int /*column*/) const {
    return std::nullopt;
  }
  /// Reads only `columns`, which are in ascending order.
  virtual std::unique_ptr<PartitionReader> Open(int64_t partition,
                                                const std::vector<int>& columns) const = 0;

  /// The size of a whole scan in any unit; 0 if it is not known.
  virtual int64_t work() const { return 0; }
  /// "3 Parquet files".
  virtual std::string Describe() const = 0;
  /// What was assumed in order to read it.
  virtual std::vector<std::string> notes() const { return {}; }
  /// Why the data may have a column that the schema lacks; empty if it cannot.
  virtual std::string SchemaCaveat() const { return {}; }
};

/// How much of a text file is read to find its types.
enum class Inspection : uint8_t {
  /// They are what most cells there suggest.
  kFirstRows,
  /// They fit every cell.
  kAllRows,
};

struct Files;

struct DataAccess {
  static Data Of(Files files);
  /// Null for a stream.
  static const Files* FilesOf(const Data& data);
  static std::shared_ptr<Source> Open(const Data& data, const Poll& poll,
                                      Inspection inspection = Inspection::kFirstRows) {
    return data.open_(poll, inspection);
  }
  /// What Data::FromFiles was given; null for a stream.
  static const std::vector<std::string>* PathsOf(const Data& data);
};

/// At eight bytes a value, the vectors that a few measures share stay in a core's own cache.
inline constexpr int64_t kSliceRows = 8192;

/// Enough rows that a batch's fixed costs vanish, and fewer of a wide table, to bound its memory.
int64_t BatchRows(size_t columns);

}  // namespace parshall
