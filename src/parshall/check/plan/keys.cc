// The planner's part for unique, foreign_key and count(DISTINCT).

#include <algorithm>

#include "parshall/base/strings.h"
#include "parshall/check/keys/matching.h"
#include "parshall/check/keys/verdicts.h"
#include "parshall/check/kinds/builtin.h"
#include "parshall/check/plan/planner.h"
#include "parshall/run/scan.h"
#include "parshall/run/scheduler.h"
#include "parshall/source/pandas_index.h"
#include "parshall/source/read_options.h"

namespace parshall {

KeySpec Planner::Completed(KeySpec spec) const {
  spec.samples = settings_.samples;
  spec.keep_failing = settings_.keep_failing_keys;
  return spec;
}

void Planner::PlanKeys(const RowCheck& check, const CheckScope& scope, Variant* variant) {
  const KeyRule& rule = *TraitsOf(check).key_rule();
  std::vector<std::string> names = rule.columns;
  Exprs own;
  for (const std::string& column : rule.columns) own.push_back(scope.binder.BindColumn(column));
  for (int column = 0; rule.columns.empty() && column < std::ssize(schema_); ++column) {
    if (schema_[column].name == kRaggedColumn || IsCarriedIndex(schema_[column])) continue;
    own.push_back(scope.binder.BindColumn(column));
    names.push_back(schema_[column].name);
  }
  ReferencePlan* reference = nullptr;
  Exprs theirs;
  std::string name;
  if (rule.ref.empty()) {
    for (const Expr*& column : own) column = AsKey(plan_.pool(), column);
  } else {
    reference = &Reference(rule.ref);
    Binder binder(reference->plan.pool(), reference->source->schema());
    for (size_t i = 0; i < own.size(); ++i) {
      try {
        theirs.push_back(binder.BindColumn(rule.ref_columns[i]));
      } catch (const Error& error) {
        TypeError(Concat("in the table ", Quoted(rule.ref), ", ", error.what()));
      }
      std::tie(own[i], theirs[i]) = AsMatchingKeys(plan_.pool(), own[i], binder.pool(), theirs[i]);
      name += Concat(i == 0 ? " to find in " : " and ", QuoteName(rule.ref), ".",
                     QuoteName(rule.ref_columns[i]));
    }
  }
  const auto shared = std::make_shared<KeyCounts::Shared>(
      Completed({.key = {own, names},
                 .by = scope.by,
                 .where = scope.where,
                 .nulls_equal = rule.nulls_equal && own.size() > 1,
                 .has_reference = reference != nullptr}),
      Memory());
  const size_t measure = Add(KeyCounts::Over(shared, name));
  if (reference != nullptr && std::ranges::count(reference->targets, measure) == 0) {
    reference->plan.Add(
        KeyCounts::OverReference(shared, {theirs, rule.ref_columns}, std::to_string(measure)));
    reference->targets.push_back(measure);
  }
  variant->measures = {measure};
  variant->keys = shared->spec;
  variant->judge = [&check, measure, spec = shared->spec](const Partial& totals, Evaluator&,
                                                          CheckResult* result) {
    const auto describe = [&](const FailingKey& sample) {
      return Concat(spec.by.empty() ? "" : spec.by.Describe(sample.group) + ", ",
                    spec.key.Describe(sample.key), " in ", Counted(sample.rows, "row"));
    };
    JudgeKeys(totals.BufferOf(measure), check, describe, result);
  };
}

AggregateCall Planner::BindDistinct(const AggregateUse& use, const CheckScope& scope) {
  if (use.args.empty()) TypeError("count(DISTINCT *) is not supported; name the columns");
  Exprs key;
  std::vector<std::string> names;
  for (const Expr* arg : use.args) {
    key.push_back(AsKey(plan_.pool(), arg));
    names.push_back(arg->text);
  }
  const auto shared = std::make_shared<KeyCounts::Shared>(
      Completed({.key = {key, names}, .by = scope.by, .where = use.filter}), Memory());
  return {.measure = KeyCounts::Over(shared, ""),
          .type = Kind::kBigInt,
          .finish = [](Buffers& buffer, int64_t first, int64_t count) {
            return ScalarsToArrow(Kind::kBigInt, count, [&](int64_t row) {
              return KeyCounts::TotalsOf(buffer, first + row).distinct;
            });
          }};
}

RunOptions Planner::OptionsAfter(const Partial& totals) const {
  RunOptions options{.threads = settings_.options.threads};
  if (!settings_.options.on_progress) return options;
  options.on_progress = [this, rows = totals.rows](const Progress&) {
    settings_.options.on_progress({.rows = rows});
  };
  return options;
}

void Planner::ReadReferences(Partial& totals) const {
  for (const auto& [name, reference] : references_) {
    if (reference.targets.empty()) continue;
    try {
      reference.Deliver(Scan(reference.plan, *reference.source, OptionsAfter(totals)), totals);
    } catch (const Error& error) {
      RethrowForReference(error, name);
    }
  }
}

void Planner::CountKeys(Partial& totals) const {
  const RunOptions options = OptionsAfter(totals);
  for (size_t measure = 0; measure < totals.slots.size(); ++measure) {
    const Partial::Slot& slot = totals.slots[measure];
    if (!slot.error && plan_.measures()[measure].holds_keys)
      HeldKeys::Of(*slot.buffer).Settle(memory_->threads, PollFor(options));
  }
}

}  // namespace parshall
