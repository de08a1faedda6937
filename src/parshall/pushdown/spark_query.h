#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "parshall/run/partial.h"

namespace parshall {

/// A plan as one Spark aggregate, which spares moving the rows to Python.
class SparkQuery {
 public:
  /// Empty unless every measure, and all that it reads, is one of SparkCases.
  static std::optional<SparkQuery> Of(const ScanPlan& plan);

  /// The first are selected from the columns c0, c1 and so on, and the second from those. The last
  /// aggregate is true if some value lies outside the cases, and the others are then void.
  const std::vector<std::string>& columns() const { return columns_; }
  const std::vector<std::string>& aggregates() const { return aggregates_; }
  /// The SparkCases that the query rests on.
  const std::set<std::string>& cases() const { return cases_; }

  /// Makes a partial of the aggregates' one row.
  Partial Load(const arrow::RecordBatch& results) const;

 private:
  explicit SparkQuery(const ScanPlan& plan) : plan_(&plan) {}

  const ScanPlan* plan_;
  std::vector<std::string> columns_;
  std::vector<std::string> aggregates_ = {"count(1)"};
  std::set<std::string> cases_;
  /// For each measure, the positions of its aggregates.
  std::vector<std::vector<size_t>> positions_;
};

}  // namespace parshall
