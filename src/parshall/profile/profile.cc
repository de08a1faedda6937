#include "parshall/monitor/profile.h"

#include <algorithm>

#include "parshall/aggregate/functions/distinct_sketch.h"
#include "parshall/aggregate/functions/registry.h"
#include "parshall/base/strings.h"
#include "parshall/expr/binder.h"
#include "parshall/expr/nanoseconds.h"
#include "parshall/profile/finish.h"
#include "parshall/profile/plan.h"
#include "parshall/run/scan.h"
#include "parshall/run/scheduler.h"
#include "parshall/source/opener.h"
#include "parshall/types/schema_bytes.h"

namespace parshall {
namespace {

Placeholders PlaceholdersIn(const FieldBuffer& settled) {
  int64_t left = settled.cells.shapes[CellShape::kPlaceholder];
  if (left == 0) return {};
  Placeholders found;
  for (const auto& entry : settled.values.text.frequent.entries) {
    if (IsPlaceholder(entry.value)) left -= found[entry.value] = entry.count;
  }
  found[settled.cells.examples[static_cast<size_t>(CellShape::kPlaceholder)]] += left;
  return found;
}

}  // namespace

ProfilePlan::ProfilePlan(Schema schema) : schema_(std::move(schema)) {
  Binder binder(scan_.pool(), schema_);
  for (int i = 0; i < std::ssize(schema_); ++i) {
    if (schema_[i].type.is_unusable()) continue;
    const Expr* column = binder.BindColumn(i);
    measures_[i] = scan_.Add(MeasureColumn(Written(column), schema_[i].type));
    if (!HasNanos(column)) continue;
    const Expr* exact = PresentKey(scan_.pool(), column);
    AggregateCall call =
        BindAggregate(scan_.pool(), "approx_count_distinct", {exact}, nullptr, false);
    const size_t measure = scan_.Add(call.measure);
    distincts_.emplace(i, Distinct{std::move(call), measure});
  }
}

ProfileWithPlaceholders ProfilePlan::Finish(const Partial& totals,
                                            std::vector<std::string> notes) const {
  ProfileWithPlaceholders profile{{.rows = totals.rows, .notes = std::move(notes)}};
  for (int i = 0; i < std::ssize(schema_); ++i) {
    if (!measures_.contains(i)) {
      profile.notes.push_back(
          Concat(Quoted(schema_[i].name), " is left out: ", schema_[i].type.problem->message));
      continue;
    }
    const FieldBuffer& buffer = FieldBufferOf(totals.BufferOf(measures_.at(i)));
    if (schema_[i].type.is_guessed() && !schema_[i].type.is_opaque())
      profile.placeholders[profile.columns.size()] = PlaceholdersIn(buffer.Settled());
    FinishColumn(schema_[i], buffer, profile);
    const auto exact = distincts_.find(i);
    if (exact == distincts_.end()) continue;
    ColumnProfile& column = profile.columns.back();
    const auto& [call, measure] = exact->second;
    const auto distinct = FinishFirst(call, totals.BufferOf(measure)).at<int64_t>(0);
    if (distinct > column.distinct) column.frequent.clear();
    column.distinct = std::min(distinct, column.count);
    column.estimated = column.estimated || distinct > kMostExactDistinct;
  }
  return profile;
}

JobPlan::Recipe ProfilePlan::recipe() const {
  return {Recipe::Kind::kProfile, SchemaToBytes(schema_)};
}

ProfileWithPlaceholders internal::ProfileOn(const Executor* cluster, const Data& data,
                                            const RunOptions& options) {
  const auto source = data.opener().Open({.poll = PollFor(options), .all_fields = true});
  const ProfilePlan plan(source->schema());
  const Executor executor = cluster != nullptr ? *cluster : ThreadExecutor(options);
  return plan.Finish(executor.execute({plan, source}).totals, source->notes());
}

Profile ProfileOf(const Data& data, const RunOptions& options) {
  return static_cast<Profile&&>(internal::ProfileOn(nullptr, data, options));
}

}  // namespace parshall
