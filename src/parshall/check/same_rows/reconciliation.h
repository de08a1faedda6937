#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <vector>

#include "parshall/check/keys/findings.h"
#include "parshall/check/same_rows/packed_values.h"
#include "parshall/check/same_rows/pairs.h"

namespace parshall {

struct RowTotals {
  /// The data's rows, and those of them that a quarantine gets.
  int64_t rows = 0;
  int64_t failed_rows = 0;
  int64_t only_here = 0;
  int64_t only_in_ref = 0;
  int64_t changed = 0;
  int64_t repeated_here = 0;
  int64_t repeated_in_ref = 0;
  /// For each compared column, the rows in which it differs. Empty if none does.
  std::vector<int64_t> columns{};

  RowTotals& operator+=(const RowTotals& other);
  void Fields(auto visit) {
    visit("rows", rows);
    visit("failed_rows", failed_rows);
    visit("only_here", only_here);
    visit("only_in_ref", only_in_ref);
    visit("changed", changed);
    visit("repeated_here", repeated_here);
    visit("repeated_in_ref", repeated_in_ref);
    visit("columns", columns);
  }
};

/// The `way` of a sample. Its details are each side's count of rows, or if it has changed, each
/// side's packed values.
enum class Mismatch : uint8_t { kChanged, kOnlyHere, kOnlyInRef, kRepeated };

/// How the rows of two tables meet. The spec's key and groups are those of the data.
class Reconciliation : public KeyStores {
 public:
  /// The packed form of one table's rows.
  struct Side {
    KeyColumns key;
    PackedValues values;
    /// The name of a batch's second column, which has the packed values.
    const char* name;

    Exprs Roots() const;
  };

  Reconciliation(KeySpec of, const ColumnPairs& pairs, bool has_key,
                 const std::shared_ptr<KeyMemory>& memory);

  static KeyColumns KeyOf(const std::vector<ColumnPair>& pairs, const Expr* ColumnPair::* side);

  /// The data, and then the other table.
  const std::array<Side, 2>& sides() const { return sides_; }
  bool has_key() const { return has_key_; }
  const std::vector<ColumnPair>& columns() const { return columns_; }

  /// Pairs the rows of one partition.
  void Examine(const std::shared_ptr<const Exchange>& rows, int64_t partition,
               Findings<RowTotals>* found) const;
  /// For each compared column, the pairs of packed values in which it differs.
  std::vector<Bits> Differences(const std::array<std::vector<Text>, 2>& values) const;

 private:
  std::vector<ColumnPair> columns_;
  std::array<Side, 2> sides_;
  bool has_key_;
};

}  // namespace parshall
