#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "parshall/check/suite.h"
#include "parshall/source/source.h"
#include "parshall/types/text_traits.h"

namespace parshall {

inline constexpr const char* kFailedChecks = "_failed_checks";

/// The names in failed and warned rows: the input's, and then kFailedChecks. A column that has that
/// name already, as rows from an earlier quarantine do, gets a number after it.
std::vector<std::string> MarkedNames(const Schema& input);
/// What that column is then called; empty if there is none.
std::string DisplacedName(const Schema& input);

/// For parts whose columns are found by name: throws if two have the same.
void RequireNamesOnce(const Schema& input);

/// How a source's rows are handed on, in a form that can be sent to a worker.
struct RowShape {
  static RowShape Of(const Source& source, const Suite& suite);

  /// As Arrow IPC: the source's columns, with those of a text file as text.
  std::string unchanged;
  /// The first columns that passed rows have. The text of ragged lines is no part of the data.
  int passed_columns = 0;
  /// Whether a batch has each row's JSON object, as its RecordColumn.
  bool has_records = false;
  /// The columns that such an object lacks.
  std::vector<int> beside_records;
  /// The columns that such an object may spell in a local way.
  std::vector<int> respelled;
  /// The columns of numbers whose marks each cell has to show.
  std::vector<int> open_marks;
  /// The columns that are not respelled, as their numbers may be lists.
  std::vector<int> as_written;
};

std::string ArrowSchemaToBytes(const arrow::Schema& schema);

/// What one output makes of the columns of a text file, in a form that can be sent to a worker.
struct CellForms {
  struct Parsed {
    int column = 0;
    OpenMarks marks = OpenMarks::kNone;
  };

  std::vector<Parsed> parsed;
  /// The parsed columns' types as Arrow IPC, a field for each.
  std::string types;
  /// The checks counted their placeholders as missing.
  std::vector<int> without_placeholders;
  /// Numbers between tabs, where nothing else would show that 1.250 is a fraction.
  std::vector<int> unlike_thousands;
};

/// The columns of one part.
class PartColumns {
 public:
  enum class Kind : uint8_t { kAll, kPassed, kMarked };

  /// With `records`, the first column holds each row's JSON object, the next its respelled members,
  /// and the others what it lacks. The timestamps of the columns `instants` get the zone UTC.
  PartColumns(const RowShape& shape, Kind kind, bool records = false,
              const std::vector<std::string>& instants = {}, const CellForms& cells = {});

  const std::shared_ptr<arrow::Schema>& schema() const { return schema_; }
  /// The source's columns that it is made of.
  const std::vector<int>& places() const { return places_; }
  /// Some rows of a batch that has those in their places. A marked part needs their `ids`.
  BatchPtr Select(const Batch& batch, const Bits& rows, const ArrayPtr& ids = nullptr) const;

 private:
  ArrayPtr InForm(ArrayPtr column, int place, const arrow::Field& field) const;

  std::shared_ptr<arrow::Schema> schema_;
  /// For each column but the ids, its place in a batch.
  std::vector<int> places_;
  std::set<int> open_marks_;
  std::map<int, OpenMarks> parsed_;
  std::set<int> without_placeholders_;
  std::set<int> unlike_thousands_;
};

}  // namespace parshall
