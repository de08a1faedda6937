#include "parshall/check/order/neighbours.h"

#include <functional>

#include "parshall/base/strings.h"
#include "parshall/check/groups/by.h"
#include "parshall/check/keys/matching.h"
#include "parshall/check/keys/verdicts.h"
#include "parshall/check/order/neighbour_readers.h"
#include "parshall/check/order/sort_key.h"
#include "parshall/expr/cast.h"
#include "parshall/expr/nanoseconds.h"
#include "parshall/expr/registry.h"
#include "parshall/expr/wrapped_times.h"
#include "parshall/types/arrow_types.h"

namespace parshall {
namespace {

using RowDetails = std::vector<std::string>;

struct RisingRows final : Sorting<KeyTotals> {
  using Sorting::Sorting;
  bool strict = false;

  void Read(const std::shared_ptr<const Exchange>& rows, int64_t partition,
            KeySummary* found) const override {
    ReadWith<RisingReader>(rows, partition, strict, found);
  }
};

struct RangeRows final : Sorting<KeyTotals> {
  using Sorting::Sorting;

  void Read(const std::shared_ptr<const Exchange>& rows, int64_t partition,
            KeySummary* found) const override {
    ReadWith<OverlapReader>(rows, partition, found);
  }
};

Exprs FieldsOf(const SortKey& first, const SortKey& second) {
  if (first.word() != nullptr && second.word() != nullptr) return {first.word(), second.word()};
  return {first.bytes(), second.bytes()};
}

KeySpec SpecPer(const Columns& per, const Planner& planner, const CheckScope& scope) {
  return planner.Completed(
      {.key = Joined(scope.by, KeyNamed(scope.binder, per)), .by = scope.by, .where = scope.where});
}

/// The two fields end to end, as VerdictReader names a failing row.
const Expr* RowIdentity(ExprPool& pool, const Exprs& fields) {
  const auto kernel = []<class Field>(Field) {
    return RowKernel<std::string, Field, Field>(
        [](Field first, Field second) { return FieldBytes(first) + FieldBytes(second); });
  };
  return pool.Call("row identity", Kind::kBinary, fields,
                   fields[0]->type.is(Kind::kBinary) ? kernel(Text()) : kernel(int64_t{}));
}

void PlanSorted(const std::shared_ptr<Sorting<KeyTotals>>& sorting, const std::string& name,
                const std::function<std::string(const RowDetails&)>& describe,
                const RowCheck& check, Planner& planner, ExprPool& pool, Variant* variant) {
  const KeyColumns& key = sorting->spec.key;
  const size_t measure = planner.Add(SortedBuffers<KeyTotals>::Over(sorting, name));
  variant->measures = {measure};
  variant->keys = {.key = {{RowIdentity(pool, sorting->fields)}, {name}},
                   .by = key,
                   .where = sorting->spec.where};
  variant->judge = [=, &check](const Partial& totals, Evaluator&, CheckResult* result) {
    const auto with_key = [&](const FailingKey& sample) {
      return Concat(key.empty() ? "" : key.Describe(sample.key) + ": ", describe(sample.details));
    };
    JudgeKeys(HeldKeysOf<KeyTotals>::Of(totals.BufferOf(measure)).findings(), sorting->spec, check,
              with_key, result);
  };
}

const Expr* OrderedColumn(Binder& binder, const std::string& name) {
  return Orderable(binder.pool(), binder.BindColumn(name));
}

/// The start and the end as one type, with all their digits.
Exprs EndsOf(const RangeRule& rule, Binder& binder) {
  ExprPool& pool = binder.pool();
  Exprs ends = {OrderedColumn(binder, rule.start), OrderedColumn(binder, rule.end)};
  const auto is_clock = [](const Expr* end) { return IsTimeOfDay(end->type); };
  if (std::ranges::all_of(ends, is_clock)) return ends;
  const auto with_nanos = std::ranges::count_if(ends, HasNanos);
  if (!CommonType(ends[0]->type, ends[1]->type)) {
    TypeError(
        Concat("type error: ", rule.start, " is ", FullName(ends[0]->type), ", and ", rule.end,
               " is ", FullName(ends[1]->type),
               IsCells(ends[1])
                   ? "; if a word stands for an open end, list it in the source setting null_values"
                   : ""));
  }
  ends = CoerceAll(pool, ends);
  // The other may be beyond what 64 bits of nanoseconds hold, as 9999-12-31 is.
  const bool is_wide = with_nanos == 1 || (with_nanos == 2 && IsCells(ends[0]));
  for (const Expr*& end : ends) end = (is_wide ? AsWideNanos : ExactKey)(pool, end);
  return ends;
}

}  // namespace

void PlanRule(const RisingRule& rule, const RowCheck& check, Planner& planner,
              const CheckScope& scope, Variant* variant) {
  ExprPool& pool = scope.binder.pool();
  const auto exact = [&](const std::string& name) {
    return ExactKey(pool, OrderedColumn(scope.binder, name));
  };
  Exprs order;
  for (const std::string& name : rule.order_by) order.push_back(exact(name));
  const SortKey place(pool, order);
  const SortKey value(pool, {exact(rule.column)});
  const auto rows = std::make_shared<RisingRows>(SpecPer(rule.per, planner, scope),
                                                 FieldsOf(place, value), planner.Memory());
  rows->strict = rule.strict;
  const auto describe = [=](const RowDetails& row) {
    const std::string own = Concat(value.Describe(row.at(1), {rule.column}), " at ",
                                   place.Describe(row.at(0), rule.order_by));
    if (row.at(0) == row.at(2)) return own + " is there more than once";
    return Concat(own, " follows ", value.Describe(row.at(3)), " at ", place.Describe(row.at(2)));
  };
  PlanSorted(rows, rule.strict ? "rows that rise strictly" : "rows that rise", describe, check,
             planner, pool, variant);
}

void PlanRule(const RangeRule& rule, const RowCheck& check, Planner& planner,
              const CheckScope& scope, Variant* variant) {
  ExprPool& pool = scope.binder.pool();
  const Exprs ends = EndsOf(rule, scope.binder);
  const SortKey start(pool, {ends[0]});
  const SortKey end(pool, {ends[1]});
  Exprs fields = FieldsOf(start, end);
  // No text and no number of 128 bits sorts after it.
  const std::string open = end.word() != nullptr ? FieldBytes(INT64_MAX) : std::string(17, '\xFF');
  const Expr* has_end = Apply(pool, "isnotnull", {scope.binder.BindColumn(rule.end)});
  fields[1] =
      Apply(pool, "if",
            {has_end, fields[1],
             pool.Literal(end.word() != nullptr ? Scalar(INT64_MAX) : open, fields[1]->type)});
  const auto describe = [=](const RowDetails& row) {
    const auto range = [&](size_t at) {
      return Concat(start.Describe(row.at(at)),
                    row.at(at + 1) == open ? " onward" : " to " + end.Describe(row.at(at + 1)));
    };
    return range(0) + (row.size() > 2 ? " overlaps " + range(2) : " ends before it starts");
  };
  PlanSorted(
      std::make_shared<RangeRows>(SpecPer(rule.per, planner, scope), fields, planner.Memory()),
      "ranges that overlap", describe, check, planner, pool, variant);
}

}  // namespace parshall
