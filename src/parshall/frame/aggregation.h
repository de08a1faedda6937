#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "parshall/aggregate/group/key_codec.h"
#include "parshall/aggregate/group/table.h"
#include "parshall/aggregate/user/user_aggregate.h"
#include "parshall/frame/plan.h"
#include "parshall/run/scan_plan.h"

namespace parshall {

/// What one table is keyed by, and which measures it keeps.
struct Grouping {
  Grouping(Exprs key_exprs, const Expr* row_filter, int first_column)
      : keys(std::move(key_exprs)),
        codec(TypesOf(keys)),
        filter(row_filter),
        first_input(first_column) {}

  /// Folds a batch into a table that was made for this grouping.
  void Reduce(const FrameBatch& batch, Evaluator& evaluator, GroupTable& table) const;

  Exprs keys;
  KeyCodec codec;
  /// Only a grouping without measures has a filter.
  const Expr* filter;
  /// The input of the pool that stands for a batch's first column.
  int first_input;
  std::vector<size_t> measures;
};

/// Keys and aggregate calls over a step's input. Its columns are the keys and then the calls.
class Aggregation {
 public:
  /// DISTINCT takes two groupings: the first finds the different keys and arguments, and the
  /// second folds those. So it spills like any other, even with a single key.
  struct Distinct {
    Grouping values;
    Grouping folds;
  };

  Aggregation(size_t width, int64_t now)
      : plan_(now), width_(width), next_input_(static_cast<int>(width)) {}

  ExprPool& pool() { return plan_.pool(); }
  const ExprPool& pool() const { return plan_.pool(); }

  /// Must be called once, before AddCall.
  void SetKeys(const Exprs& keys, const std::vector<std::string>& names, std::string text);
  void AddCall(AggregateUse use, bool distinct, const Udafs& udafs, const std::string& text);

  const arrow::FieldVector& fields() const { return fields_; }
  const Grouping& main() const { return *main_; }
  const std::vector<Distinct>& distincts() const { return distincts_; }
  const std::string& keys_text() const { return keys_text_; }
  /// Whether some aggregator gains nothing from a second thread.
  bool is_serial() const { return is_serial_; }
  std::string CallsText() const;
  Wanted Inputs() const;

  GroupTable TableFor(const Grouping& grouping) const;
  /// A table with every measure.
  GroupTable FinalTable() const;
  FrameBatch Finish(GroupTable& table, int64_t first, int64_t count) const;

 private:
  /// Gives the call the arguments that the second grouping sees.
  Distinct& DistinctFor(AggregateUse& use);

  ScanPlan plan_;
  size_t width_;
  int next_input_;
  std::optional<Grouping> main_;
  std::vector<Distinct> distincts_;
  std::vector<std::pair<size_t, AggregateCall>> calls_;
  arrow::FieldVector fields_;
  std::string keys_text_;
  bool is_serial_ = false;
};

/// PARTIAL, the exchange and FINAL.
StepPtr AggregateStep(std::shared_ptr<const Aggregation> aggregation);

}  // namespace parshall
