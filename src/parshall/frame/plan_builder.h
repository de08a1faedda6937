#pragma once

#include <memory>
#include <optional>
#include <string>

#include "parshall/expr/binder.h"
#include "parshall/frame/column.h"
#include "parshall/frame/observation.h"
#include "parshall/frame/term.h"

namespace parshall {

/// Adds steps to a plan. Each call of a UDF, wherever it stands, is lifted into a step of its own
/// with a hidden column, so that it runs exactly once for each row.
class PlanBuilder {
 public:
  PlanBuilder(Plan plan, internal::Functions functions);

  /// Parses the columns, and takes in their functions.
  Terms Parse(const std::vector<Column>& columns);
  /// Expands stars, and ties names to the plan's present columns.
  Terms Resolve(const Terms& terms) const;
  /// Resolves a term in a place where a star or an alias makes no sense.
  Term ResolveOne(const Term& term) const;
  bool HasAggregate(const Term& term) const;

  // These take resolved terms.
  void Project(Terms columns);
  void Filter(Term condition);
  void Limit(int64_t rows);
  /// `columns` and `having` may use the keys and aggregates, and `having` the columns' names too.
  void Aggregate(Terms keys, Terms columns, std::optional<Term> having = std::nullopt);
  void Observe(std::shared_ptr<ObservationState> observation, Terms metrics);
  void Apply(Terms keys, GroupFunction function, const arrow::FieldVector& output);

  Plan Finish() && { return std::move(plan_); }

 private:
  void Add(StepPtr step, arrow::FieldVector fields);
  void Append(StepPtr step, const std::string& name, const ArrowTypePtr& type);
  /// Drops the hidden columns, which come after the first `width`.
  void Trim(size_t width);

  void Tie(Syntax& node, const Term& term) const;
  Bound Bind(const Terms& terms, const Schema& schema, bool conditions = false) const;
  static arrow::FieldVector FieldsOf(const Terms& terms, const Bound& bound,
                                     const arrow::FieldVector& input);

  bool IsAggregate(const Syntax& node) const;
  bool IsUdf(const Syntax& node) const;
  bool IsWindow(const Syntax& node) const;

  void Lift(Terms& terms);
  void LiftUdfs(Syntax& node, const Term& term);
  void LiftWindows(Syntax& node, const Term& term, std::optional<std::pair<Syntax, int>>& known);

  /// Puts the aggregation's columns in the place of keys and calls, which it gathers.
  void Separate(Syntax& node, const Term& term, const Terms& keys, Terms& calls,
                const Terms& aliases = {}) const;
  std::shared_ptr<const Aggregation> BindAggregation(Terms keys, const Terms& calls);

  Plan plan_;
  Schema schema_;
  internal::Functions functions_;
  /// Only the aggregates' names, so that their misuse gets the right message.
  Aggregates aggregates_;
  int64_t now_;
};

}  // namespace parshall
