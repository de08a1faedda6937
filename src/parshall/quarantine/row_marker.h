#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "parshall/check/keys/verdicts.h"
#include "parshall/check/plan/planner.h"
#include "parshall/check/suite.h"
#include "parshall/quarantine/row_set.h"

namespace parshall {

/// How rows are judged, in a form that can be sent to a worker.
struct Routing {
  struct Test {
    /// The check's position in the suite.
    size_t check = 0;
    /// The check's widenings, from WideningsToBytes.
    std::string widenings;
    /// The keys that break a check on keys, from FailingKeys::ToBytes, unless they spilled.
    std::string failing_keys;
    bool operator==(const Test&) const = default;
  };

  std::vector<Test> tests;
  /// The widenings of the suite's `where`, if it has one that can be evaluated.
  std::optional<std::string> selection;
  bool operator==(const Routing&) const = default;
};

/// By position in the suite: the rows with failing keys that a Routing leaves out.
using LocatedRows = std::map<size_t, std::shared_ptr<const RowSet>>;

/// How many rows went where.
struct RoutedRows {
  int64_t passed = 0;
  int64_t failed = 0;
  /// The rows that the suite's `where` leaves out.
  int64_t outside = 0;
  /// For each test, how many rows broke it.
  std::vector<int64_t> failures;

  int64_t total() const { return passed + failed + outside; }
  void Add(const RoutedRows& other);
};

/// The verdicts on one batch.
struct Marks {
  Bits passed;
  Bits failed;
  /// The warned rows are among the passed.
  Bits warned;
  /// For each test, the rows that broke it.
  std::vector<Bits> broken;

  RoutedRows Count() const;
};

/// Says which checks each row breaks. Any number of threads may use it.
class RowMarker {
 public:
  /// It plans the tests as `planner` would.
  RowMarker(const Planner& planner, const Routing& routing, const LocatedRows& located = {});

  /// The columns that the tests read, in ascending order.
  const std::vector<int>& columns() const { return columns_; }
  /// `columns` has a place for each of the schema's, but only those above need to be set.
  Marks Mark(const Arrays& columns, int64_t rows, const RowPosition& first = {}) const;
  /// Gives each row's KeyIdentity, for each test of keys that selects the row.
  void VisitKeys(
      const Arrays& columns, int64_t rows,
      const std::function<void(size_t test, int64_t row, std::string_view)>& visit) const;
  /// For each of `rows`, the list of the ids that it broke, in the suite's order.
  ArrayPtr IdsOf(const Marks& marks, const Bits& rows) const;

 private:
  struct Test {
    std::string id;
    bool critical;
    std::optional<RowTest> rows;
    std::optional<KeyTest> keys;
    std::shared_ptr<const RowSet> located;
  };

  /// Gives an evaluator of each slice, and the slice's first row.
  void ForEachSlice(const Arrays& columns, int64_t rows,
                    const std::function<void(Evaluator&, int64_t)>& visit) const;

  Planner planner_;
  std::vector<Test> tests_;
  const Expr* selection_ = nullptr;
  std::vector<int> columns_;
};

}  // namespace parshall
