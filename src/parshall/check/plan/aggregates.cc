// The planner's part for observable checks.

#include <algorithm>

#include "parshall/aggregate/functions/registry.h"
#include "parshall/base/strings.h"
#include "parshall/check/groups/measure.h"
#include "parshall/check/groups/verdicts.h"
#include "parshall/check/kinds/builtin.h"
#include "parshall/check/order/statistics.h"
#include "parshall/check/plan/planner.h"
#include "parshall/types/arrow_types.h"
#include "parshall/types/arrow_vector.h"

namespace parshall {
namespace {

std::map<std::string, Value> ValuesOf(const NamedExprs& exprs, Evaluator& results, int64_t row) {
  std::map<std::string, Value> values;
  for (const auto& [name, expr] : exprs) {
    if (expr->type.is_opaque()) {
      TypeError(
          Concat("a check judges plain values, and ", expr->text, " is ", Described(expr->type)));
    }
    const Vector& value = results.Flat(expr);
    for (const Fault& fault : value.faults) {
      if (fault.rows[row]) throw Error(ErrorKind::kData, results.Describe(fault, row));
    }
    values[name] = ToValue(ScalarAt(value, expr->type, row), expr->type);
  }
  return values;
}

/// An observable check, judged in each group that has a row.
struct EachGroup {
  struct Call {
    AggregateCall call;
    /// The index among the grouped measures or, for one that holds keys, `held_measures`.
    size_t measure;
  };

  const ObservableCheck& check;
  const ExprPool& pool;
  KeyColumns by;
  bool shows_keys;
  /// The first counts the group's rows.
  std::vector<Call> calls{};
  /// Each call, by the number of the input that stands for it.
  std::map<int, size_t> call_of_input{};
  NamedExprs exprs{};
  /// The indices of measures in the plan.
  size_t groups_measure = 0;
  std::vector<size_t> held_measures{};
  size_t measures_in_groups = 0;

  void operator()(const Partial& totals, Evaluator& /*results*/, CheckResult* result) const {
    GroupVerdicts verdicts(check, by, shows_keys);
    const auto judge = [&](GroupTable& table) {
      for (int64_t first = 0; first < table.groups(); first += kSliceRows) {
        Judge(table, first, std::min(kSliceRows, table.groups() - first), &verdicts);
      }
    };
    GroupStore& groups = GroupsOf(totals.BufferOf(groups_measure));
    std::vector<GroupStore*> held;
    held.reserve(held_measures.size());
    for (const size_t measure : held_measures)
      held.push_back(&*HeldKeys::Of(totals.BufferOf(measure)).findings().groups);
    held.empty() ? groups.Visit(judge) : groups.JoinedWith(held).Visit(judge);
    verdicts.Conclude(result);
  }

  void Judge(GroupTable& table, int64_t first, int64_t count, GroupVerdicts* verdicts) const {
    const Vector keys = table.Keys(first, count);
    const auto finish = [&](const Call& of) {
      const size_t measure = of.measure + (of.call.measure.holds_keys ? measures_in_groups : 0);
      const Vector wrapped = Wrap(of.call.finish(table.buffers(measure), first, count));
      return of.call.type.is_opaque() ? wrapped : Decode(wrapped, of.call.type);
    };
    Evaluator results(pool);
    results.StartBatch(count, [&](int input) { return finish(calls[call_of_input.at(input)]); });
    const Vector rows = finish(calls[0]);
    for (int64_t group = 0; group < count; ++group) {
      if (rows.at<int64_t>(group) == 0) continue;
      verdicts->Add(KeyBytes(keys, by.packed_type(), group),
                    check.Judge(ValuesOf(exprs, results, group)));
    }
  }
};

}  // namespace

void Planner::PlanAggregates(const ObservableCheck& check, const CheckScope& scope,
                             Variant* variant) {
  ExprPool& pool = plan_.pool();
  const bool grouped = !scope.by.empty();
  EachGroup each{check, pool, scope.by, settings_.samples > 0};
  std::vector<Measure> in_groups;
  const auto bind = [&](const AggregateUse& use) {
    if (use.distinct) return BindDistinct(use, scope);
    AggregateCall call = BindAggregate(pool, use, suite_.aggregators(), grouped);
    if (!IsOrderStatistic(use.name) || suite_.aggregators().contains(use.name)) return call;
    return BindHeld(OrderStatistic(pool, use.name, use.args), use.filter, scope, *this);
  };
  Aggregates aggregates = aggregates_;
  aggregates.bind = [&](AggregateUse use) {
    use.filter = Both(pool, scope.where, use.filter);
    const AggregateCall call = bind(use);
    const bool is_held = call.measure.holds_keys;
    size_t measure = in_groups.size();
    if (grouped && !is_held) {
      in_groups.push_back(call.measure);
    } else {
      measure = variant->measures.emplace_back(Add(call.measure));
    }
    results_.push_back({.measure = measure, .call = call});
    const int input = -static_cast<int>(results_.size());
    each.call_of_input[input] = each.calls.size();
    each.calls.push_back({call, is_held ? each.held_measures.size() : measure});
    if (is_held) each.held_measures.push_back(measure);
    return pool.Input(input, call.type);
  };
  if (grouped) aggregates.bind({.name = "count"});
  if (std::optional<NamedExprs> bound = TraitsOf(check).BindValues(scope.binder, aggregates)) {
    each.exprs = std::move(*bound);
  } else {
    for (const auto& [name, text] : check.Aggregations())
      each.exprs[name] = scope.binder.Bind(text, aggregates);
  }
  if (grouped) {
    each.measures_in_groups = in_groups.size();
    each.groups_measure = variant->measures.emplace_back(AddGroups(scope, std::move(in_groups)));
    variant->judge = each;
    return;
  }
  variant->judge = [&check, exprs = each.exprs](const Partial&, Evaluator& results,
                                                CheckResult* result) {
    ApplyVerdict(check.Judge(ValuesOf(exprs, results, 0)), result);
  };
}

}  // namespace parshall
