#pragma once

#include <functional>
#include <map>
#include <optional>
#include <vector>

#include "parshall/aggregate/user_aggregate.h"
#include "parshall/check/report.h"
#include "parshall/expr/binder.h"
#include "parshall/expr/evaluator.h"
#include "parshall/run/partial.h"

namespace parshall {

/// A check under one assumption about how its text columns widen.
struct Variant {
  Widenings widenings;
  std::vector<size_t> measures;
  /// Why it cannot be evaluated.
  std::optional<Problem> problem;
  /// Fills in a result. The evaluator has the finished aggregates as its inputs.
  std::function<void(const Partial&, Evaluator&, CheckResult*)> judge;
};

/// A CSV column that starts with integers may hold a fraction on its last line. So a check is
/// computed for each likely outcome side by side, and the end of the scan says which one counts.
struct PlannedCheck {
  struct Undecided {
    uint64_t text;
    Type guess;
    size_t census;
  };

  /// The first is the one that the first rows suggest.
  std::vector<Variant> variants;
  std::vector<Undecided> undecided;

  /// The types that the columns turned out to have.
  Widenings Settled(const Partial& totals) const;
  /// Null if that outcome was not planned for, so that the check needs another scan.
  const Variant* VariantFor(const Widenings& settled) const;
};

/// An exception of any kind as a check's error. One that is not ours comes from a user's check.
Problem ProblemOf(const std::exception& error);

void ApplyVerdict(const Verdict& verdict, CheckResult* result);

/// Gathers row and observable checks into one scan.
class Planner {
 public:
  Planner(const Schema& schema, const Udafs& udafs, int64_t now)
      : schema_(schema), udafs_(udafs), aggregates_{.names = AggregateNames(udafs)}, plan_(now) {}

  PlannedCheck Plan(const Check& check);
  Variant Plan(const Check& check, const Widenings& widenings);
  /// For each guessed column, the measure of its cells' types.
  std::map<int, size_t> PlanCensus();

  const ScanPlan& plan() const { return plan_; }
  /// For Variant::judge.
  Evaluator Results(const Partial& totals) const;

 private:
  struct Result {
    size_t measure;
    AggregateCall call;
  };

  void PlanRows(const RowCheck& check, Binder& binder, const Expr* where, Variant* variant);
  void PlanAggregates(const ObservableCheck& check, Binder& binder, const Expr* where,
                      Variant* variant);

  const Schema& schema_;
  const Udafs& udafs_;
  /// Unbound: they are known so that their misuse in a condition gets the right message.
  Aggregates aggregates_;
  ScanPlan plan_;
  /// The aggregate calls. Input -1 - i of the pool stands for result i.
  std::vector<Result> results_;
};

}  // namespace parshall
