#include "parshall/check/planner.h"

#include <algorithm>

#include "parshall/base/strings.h"
#include "parshall/check/builtin.h"
#include "parshall/check/cell_census.h"
#include "parshall/check/row_verdicts.h"
#include "parshall/expr/registry.h"

namespace parshall {
namespace {

/// Past this a second scan, which is seldom needed, is cheaper than computing every outcome.
constexpr size_t kMostVariants = 16;

std::vector<Widenings> Outcomes(const std::vector<PlannedCheck::Undecided>& columns) {
  std::vector<Widenings> outcomes(1);
  size_t count = 1;
  for (const auto& column : columns) {
    count = std::min(count * LikelyWidenings(column.guess).size(), kMostVariants + 1);
  }
  for (const auto& column : columns) {
    std::vector<Widenings> longer;
    for (const Type& type : LikelyWidenings(column.guess)) {
      for (const Widenings& outcome : outcomes) longer.emplace_back(outcome)[column.text] = type;
      if (count > kMostVariants) break;
    }
    outcomes = std::move(longer);
  }
  return outcomes;
}

Value ResultOf(Evaluator& results, const Expr* expr) {
  if (expr->type.is_opaque()) {
    TypeError(
        Concat("a check judges plain values, and ", expr->text, " is ", expr->type.ToString()));
  }
  const Vector& value = results.Flat(expr);
  if (!value.faults.empty()) throw Error(ErrorKind::kData, results.Describe(value.faults[0], 0));
  return ToValue(ScalarAt(value, expr->type, 0), expr->type);
}

}  // namespace

Problem ProblemOf(const std::exception& error) {
  const auto* ours = dynamic_cast<const Error*>(&error);
  return {.kind = ours != nullptr ? ours->kind() : ErrorKind::kSuite, .message = error.what()};
}

Widenings PlannedCheck::Settled(const Partial& totals) const {
  Widenings settled;
  for (const Undecided& column : undecided) {
    settled[column.text] = CellsOf(totals.BufferOf(column.census)).Widen(column.guess);
  }
  return settled;
}

const Variant* PlannedCheck::VariantFor(const Widenings& settled) const {
  const auto found = std::ranges::find(variants, settled, &Variant::widenings);
  return found == variants.end() ? nullptr : &*found;
}

PlannedCheck Planner::Plan(const Check& check) {
  PlannedCheck planned{.variants = {Plan(check, {})}};
  if (planned.variants[0].problem) return planned;
  Exprs roots;
  for (const size_t index : planned.variants[0].measures) {
    std::ranges::copy(RootsOf(plan_.measures()[index]), std::back_inserter(roots));
  }
  Walk(roots, [&](const Expr* expr) {
    if (expr->provisional) {
      const Expr* text = Written(expr);
      planned.undecided.push_back({text->fingerprint, expr->type, plan_.Add(MeasureCells(text))});
    }
    return true;
  });
  const std::vector<Widenings> outcomes = Outcomes(planned.undecided);
  planned.variants[0].widenings = outcomes[0];
  for (size_t i = 1; i < outcomes.size(); ++i) planned.variants.push_back(Plan(check, outcomes[i]));
  return planned;
}

Variant Planner::Plan(const Check& check, const Widenings& widenings) {
  Variant variant{.widenings = widenings};
  try {
    Binder binder(plan_.pool(), schema_, widenings);
    const std::string& condition = check.options().where;
    const Expr* where = condition.empty() ? nullptr : binder.BindCondition(condition, aggregates_);
    if (const auto* row = dynamic_cast<const RowCheck*>(&check)) {
      PlanRows(*row, binder, where, &variant);
    } else {
      PlanAggregates(dynamic_cast<const ObservableCheck&>(check), binder, where, &variant);
    }
  } catch (const std::exception& error) {
    variant.problem = ProblemOf(error);
  }
  return variant;
}

void Planner::PlanRows(const RowCheck& check, Binder& binder, const Expr* where, Variant* variant) {
  const std::string demand = check.Predicate();
  const auto* typed = dynamic_cast<const TypedRowCheck*>(&check);
  const Expr* predicate =
      typed != nullptr ? typed->Bind(binder) : binder.BindCondition(demand, aggregates_);
  const size_t measure = plan_.Add(MeasureVerdicts(predicate, where, check.options().fail_nulls));
  variant->measures = {measure};
  variant->judge = [&check, demand, measure](const Partial& totals, Evaluator&,
                                             CheckResult* result) {
    JudgeVerdicts(totals.BufferOf(measure), demand, check.options(), result);
  };
}

void Planner::PlanAggregates(const ObservableCheck& check, Binder& binder, const Expr* where,
                             Variant* variant) {
  ExprPool& pool = plan_.pool();
  Aggregates aggregates = aggregates_;
  aggregates.bind = [&](AggregateUse use) {
    if (where != nullptr) {
      // Not AND, which goes on to its right side where its left is NULL.
      use.filter =
          use.filter == nullptr
              ? where
              : Apply(pool, "if", {where, use.filter, pool.Literal(false, Kind::kBoolean)});
    }
    const AggregateCall call = BindAggregate(pool, use, udafs_, /*grouped=*/false);
    variant->measures.push_back(plan_.Add(call.measure));
    results_.push_back({.measure = variant->measures.back(), .call = call});
    return pool.Input(-static_cast<int>(results_.size()), call.type);
  };
  std::map<std::string, const Expr*> figures;
  if (const auto* typed = dynamic_cast<const TypedObservableCheck*>(&check)) {
    figures = typed->Bind(binder, aggregates);
  } else {
    for (const auto& [name, text] : check.Aggregations())
      figures[name] = binder.Bind(text, aggregates);
  }
  variant->judge = [&check, figures](const Partial&, Evaluator& results, CheckResult* result) {
    std::map<std::string, Value> values;
    for (const auto& [name, expr] : figures) values[name] = ResultOf(results, expr);
    ApplyVerdict(check.Judge(values), result);
  };
}

std::map<int, size_t> Planner::PlanCensus() {
  Binder binder(plan_.pool(), schema_);
  std::map<int, size_t> census;
  for (int column = 0; column < std::ssize(schema_); ++column) {
    if (!schema_[column].type.guessed) continue;
    census[column] = plan_.Add(MeasureCells(Written(binder.BindColumn(column))));
  }
  return census;
}

Evaluator Planner::Results(const Partial& totals) const {
  Evaluator evaluator(plan_.pool());
  evaluator.StartBatch(1, [this, &totals](int input) {
    const Result& result = results_[-1 - input];
    return FinishFirst(result.call, totals.BufferOf(result.measure));
  });
  return evaluator;
}

void ApplyVerdict(const Verdict& verdict, CheckResult* result) {
  result->status = verdict.passed ? Status::kPassed : Status::kFailed;
  result->value = verdict.value;
  result->message = verdict.message;
  if (verdict.message.empty() && verdict.value != Value()) {
    result->message = "the value is " + ToString(verdict.value);
  }
}

}  // namespace parshall
