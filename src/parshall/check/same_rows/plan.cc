#include "parshall/check/same_rows/plan.h"

#include <arrow/type.h>

#include <algorithm>

#include "parshall/aggregate/functions/registry.h"
#include "parshall/check/keys/held.h"
#include "parshall/check/plan/other_side.h"
#include "parshall/check/same_rows/reconciliation.h"
#include "parshall/check/same_rows/verdict.h"
#include "parshall/expr/registry.h"
#include "parshall/types/to_arrow.h"

namespace parshall {
namespace {

/// Holds each row as its packed key and its packed values.
class HeldRows final : public HeldKeysOf<RowTotals> {
 public:
  HeldRows(const std::shared_ptr<const Reconciliation>& how, size_t side)
      : HeldKeysOf(how), how_(*how), side_(how->sides()[side]) {}

  static Measure Over(const std::shared_ptr<const Reconciliation>& how, size_t side,
                      const Expr* where, std::string name) {
    return {.name = std::move(name),
            .aggregator = [how, side] { return std::make_unique<HeldRows>(how, side); },
            .args = how->sides()[side].Roots(),
            .filter = where,
            .holds_keys = true};
  }

  void Reduce(Rows& rows, GroupIds /*groups*/) override {
    Evaluator& evaluator = rows.evaluator();
    for (const Expr* arg : rows.args()) rows.Raise(*evaluator.Encoded(arg), rows.selected());
    const KeyColumns& key = side_.key;
    Add(BatchOf({{"key", Chosen(*key.PackFlat(evaluator), key.packed_type(), rows.selected())},
                 {side_.name, side_.values.Pack(evaluator, rows.selected())}}));
  }

 private:
  /// Whole rows are wide, and a bucket's share of a usual batch would be very few of them.
  int64_t BatchBytes() const override {
    constexpr int64_t kMost = 16 * KeyShare::kBatchBytes;
    return std::clamp(stores().keys->budget().each_table / 32, KeyShare::kBatchBytes, kMost);
  }

  bool Holds(const arrow::Schema& saved) const override {
    return std::ranges::any_of(how_.sides(), [&](const Reconciliation::Side& side) {
      return saved.Equals(arrow::Schema({arrow::field("key", TypeToArrow(side.key.packed_type())),
                                         arrow::field(side.name, arrow::binary())}));
    });
  }

  void Examine(const std::shared_ptr<const Exchange>& keys, int64_t partition,
               Findings<RowTotals>* found) const override {
    how_.Examine(keys, partition, found);
  }

  const Reconciliation& how_;
  const Reconciliation::Side& side_;
};

/// Null if every row of the other table counts.
const Expr* ReferenceCondition(const RowComparison& comparison, const Check& check,
                               const Suite& suite, ReferencePlan& reference,
                               const Widenings& widenings) {
  Binder binder(reference.plan.pool(), reference.source->schema(), widenings);
  binder.WithParams(suite.params());
  const auto bind = [&](const std::string& text) {
    const char* advice =
        comparison.ref_where.empty()
            ? "\nwhere selects the rows of both tables, unless there is a ref_where"
            : "";
    return InOtherSide(
        "table", comparison.ref,
        [&] { return binder.BindCondition(text, {.names = AggregateNames()}); }, advice);
  };
  if (!comparison.ref_where.empty()) return bind(comparison.ref_where);
  const auto unless_empty = [&](const std::string& text) {
    return text.empty() ? nullptr : bind(text);
  };
  const Expr* of_suite = unless_empty(suite.where());
  return Both(binder.pool(), of_suite, unless_empty(check.options().where));
}

/// The other table has no second scan, so a text column of dates is read as the timestamps that
/// later rows may hold.
Widenings DatesAsTimes(const Expr* condition) {
  Widenings widenings;
  Walk({condition}, [&](const Expr* expr) {
    if (expr->provisional && expr->type.is(Kind::kDate))
      widenings[Written(expr)->fingerprint] = Kind::kTimestamp;
    return true;
  });
  return widenings;
}

/// Tells apart measures that differ only in what they ask of the other table.
std::string MeasureName(const std::string& table, const Reconciliation& how, const Expr* where) {
  std::string settings =
      Concat(how.has_key() ? "key " : "", std::to_string(how.spec.by.names().size()), " ",
             Join(how.spec.key.names(), "\x1F"));
  Exprs theirs = how.sides()[1].Roots();
  if (where != nullptr) theirs.push_back(where);
  for (const Expr* expr : theirs) settings += " " + std::to_string(expr->fingerprint);
  for (const ColumnPair& column : how.columns())
    settings += " " + (column.allowance ? column.allowance->Key() : "");
  return Concat("rows to find in ", table, " (", std::to_string(StableHash(settings)), ")");
}

}  // namespace

void PlanRule(const RowComparison& comparison, const RowCheck& check, Planner& planner,
              const CheckScope& scope, Variant* variant) {
  ReferencePlan& reference = planner.Reference(comparison.ref);
  Binder binder(reference.plan.pool(), reference.source->schema());
  binder.WithParams(planner.suite().params());
  const ColumnPairs pairs = PairColumns(comparison, scope.by, scope.binder, binder);
  const auto bind_where = [&](const Widenings& widenings) {
    return ReferenceCondition(comparison, check, planner.suite(), reference, widenings);
  };
  const Expr* their_where = bind_where(DatesAsTimes(bind_where({})));
  const KeyColumns key = Reconciliation::KeyOf(pairs.key, &ColumnPair::here);
  const KeyColumns by = Reconciliation::KeyOf(
      {pairs.key.begin(), pairs.key.begin() + std::ssize(scope.by.names())}, &ColumnPair::here);
  const auto how = std::make_shared<const Reconciliation>(
      planner.Completed({.key = key, .by = by, .where = scope.where}), pairs,
      !comparison.key.empty(), planner.Memory());
  const size_t measure = planner.Add(
      HeldRows::Over(how, 0, scope.where, MeasureName(comparison.ref, *how, their_where)),
      &reference, HeldRows::Over(how, 1, their_where, ""));
  variant->measures = {measure};
  variant->keys = {.key = key, .by = {{}, {}}, .where = scope.where, .nulls_equal = true};
  variant->judge = [=, &check, table = comparison.ref](const Partial& totals, Evaluator&,
                                                       CheckResult* result) {
    JudgeRows(HeldRows::Of(totals.BufferOf(measure)).findings(), *how, table, check, result);
  };
}

}  // namespace parshall
