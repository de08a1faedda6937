#pragma once

// The library has no SQL engine of its own. The Python package supplies DuckDB or Spark, and a C++
// program may supply any other as RunOptions::sql.

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "parshall/base/arrow_fwd.h"
#include "parshall/base/export.h"
#include "parshall/check/catalogue.h"
#include "parshall/check/check.h"

namespace parshall {

struct SqlQuery {
  /// The query as its author wrote it.
  std::string text;
  /// The values of `:name`. They must be bound, and never pasted into the text.
  std::map<std::string, Value> params;
  /// What selects the rows of `data`. SqlTables gives only those, so these are for an engine that
  /// holds the rows itself.
  std::vector<std::string> conditions;
  Timestamp now;
  int threads = 1;
  int64_t memory_limit = 0;
  /// Empty for the system's folder for temporary files.
  std::string spill_directory;
};

/// The tables that a query may read: `data`, and the run's references.
class PARSHALL_EXPORT SqlTables {
 public:
  virtual ~SqlTables();

  virtual std::vector<std::string> Names() const = 0;
  virtual std::vector<std::string> ColumnsOf(const std::string& table) = 0;
  /// Those of the columns that Select refuses, as no type has the meaning of their text. An engine
  /// that cannot tell which columns a query uses selects one of these only when it is needed.
  virtual std::vector<std::string> Refused(const std::string& table,
                                           const std::vector<std::string>& columns) = 0;
  /// Some columns, in the table's order. Each stream that is read from is one scan. If the table is
  /// itself a stream, read it once and to its end before any other.
  virtual OpenStream Select(const std::string& table, const std::vector<std::string>& columns) = 0;
};

class PARSHALL_EXPORT SqlEngine {
 public:
  virtual ~SqlEngine();

  /// The first two rows of the result, or as many as it has. An Error that may quote a cell must
  /// be of the kind kData. If a stream meets a cell that does not fit, the query is run again, and
  /// that column is then among those that are Refused.
  virtual std::shared_ptr<arrow::RecordBatch> Run(const SqlQuery& query,
                                                  SqlTables& tables) const = 0;
};

/// Holds the one value that a query gives against bounds.
PARSHALL_EXPORT CheckPtr Sql(const std::string& query, const Bounds& bounds,
                             CheckOptions options = {});

}  // namespace parshall
