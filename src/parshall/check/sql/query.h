#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>

#include "parshall/check/kinds/builtin.h"
#include "parshall/check/plan/prepared_run.h"
#include "parshall/check/sql/table_forms.h"
#include "parshall/expr/cells/text_shapes.h"

namespace parshall {

/// A check whose value an SqlEngine computes. Like any classic check it runs after the shared
/// scan, and nothing is kept of it.
class QueryCheck : public BuiltinCheck<ClassicCheck> {
 public:
  using BuiltinCheck::BuiltinCheck;

  virtual const std::string& query() const = 0;
  /// The check's own `where`, which the options of a classic check cannot hold.
  virtual const std::string& where() const = 0;
  virtual Verdict Judge(const Value& value) const = 0;

  Verdict Evaluate(const OpenStream& /*open*/) const final {
    TypeError("an sql check is evaluated only by a run");
  }
};

/// Runs the queries of one run, and knows what they have read.
class QueryReads {
 public:
  explicit QueryReads(const PreparedRun& run) : run_(run) {}

  /// Spares a scan for the type of one of the data's text columns.
  void KnowCells(const Expr* text, const CellCounts& cells);

  /// Throws unless the query gives one row of one column.
  Value ValueOf(const QueryCheck& check);

  /// How often the data was read.
  int64_t scans() const { return scans_; }
  /// The rows that the suite selects, if some query has read just those.
  std::optional<int64_t> rows() const { return rows_; }
  const std::set<std::string>& references() const { return references_; }

 private:
  class Tables;

  const PreparedRun& run_;
  /// For each table, by the fingerprint of a column's text.
  std::map<std::string, std::map<uint64_t, CellCounts>> cells_;
  std::map<std::string, TableForms> forms_;
  int64_t scans_ = 0;
  std::optional<int64_t> rows_;
  std::set<std::string> references_;
};

}  // namespace parshall
