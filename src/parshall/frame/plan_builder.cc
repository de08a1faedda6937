#include "parshall/frame/plan_builder.h"

#include <arrow/type.h>

#include <algorithm>

#include "parshall/base/calendar.h"
#include "parshall/base/strings.h"
#include "parshall/expr/array_of.h"
#include "parshall/expr/cast.h"
#include "parshall/expr/nanoseconds.h"
#include "parshall/expr/parse/literals.h"
#include "parshall/expr/registry.h"
#include "parshall/types/arrow_vector.h"
#include "parshall/types/to_arrow.h"

namespace parshall {
namespace {

std::string_view SourceOf(const Term& term) {
  return term.source ? *term.source : std::string_view();
}

/// Gives what `make` throws its place in the text.
template <class Make>
auto At(const Term& term, const Syntax& node, Make make) {
  try {
    return make();
  } catch (const Error& error) {
    ErrorAt(SourceOf(term), node.at, error.what());
  }
}

std::vector<std::string> NamesOf(const Terms& terms) {
  std::vector<std::string> names;
  names.reserve(terms.size());
  for (const Term& term : terms) names.push_back(term.name);
  return names;
}

std::string Describe(const Terms& terms) {
  std::vector<std::string> texts;
  texts.reserve(terms.size());
  for (const Term& term : terms) texts.push_back(term.Describe());
  return Join(texts, ", ");
}

Terms InputTerms(const Schema& schema, size_t width) {
  Terms terms;
  for (int i = 0; std::cmp_less(i, width); ++i) terms.push_back(InputTerm(i, schema[i].name));
  return terms;
}

/// A loop that puts a column into a struct deepens its type with each turn, or doubles it.
void RequireModest(const Type& type, int levels, int64_t* fields) {
  if (!type.is(Kind::kStruct)) return;
  *fields += std::ssize(*type.fields);
  // Arrow's C interface takes 64.
  if (levels > 60) TypeError("a computed struct is nested over 60 levels deep");
  if (*fields > 100'000) TypeError("a computed struct has over 100,000 fields in all");
  for (const Field& field : *type.fields) RequireModest(field.type, levels + 1, fields);
}

int64_t Duration(const Expr* value) {
  if (value->literal && value->type.is_duration()) return std::get<int64_t>(*value->literal);
  const Constant interval =
      IntervalLiteral(ConstantText(value, "a window's duration").value_or(""));
  if (!interval.type.is_duration()) TypeError("a window cannot be given in months or years");
  return std::get<int64_t>(interval.value);
}

/// window(time, duration, slide, start offset).
WindowShape ShapeOfWindow(const Exprs& args) {
  CheckArity("window", args.size(), 2, 4);
  const int64_t duration = Duration(args[1]);
  const WindowShape shape{duration, args.size() > 2 ? Duration(args[2]) : duration,
                          args.size() > 3 ? Duration(args[3]) : 0};
  if (shape.slide <= 0 || shape.slide > duration || duration > INT64_MAX / 4 ||
      shape.offset >= shape.slide || shape.offset <= -shape.slide) {
    TypeError(
        "a window's slide must be above 0 and at most its duration, and its start within one "
        "slide");
  }
  return shape;
}

}  // namespace

PlanBuilder::PlanBuilder(Plan plan, internal::Functions functions)
    : plan_(std::move(plan)),
      schema_(SchemaFromArrow(plan_.fields)),
      functions_(std::move(functions)),
      aggregates_{.names = AggregateNames(functions_.udafs)},
      now_(Now()) {
  for (const auto& [column, problem] : plan_.problems) schema_[column].type.problem = problem;
}

void PlanBuilder::Add(StepPtr step, arrow::FieldVector fields) {
  plan_.steps.push_back(std::move(step));
  plan_.fields = std::move(fields);
  plan_.problems.clear();
  schema_ = SchemaFromArrow(plan_.fields);
}

void PlanBuilder::Append(StepPtr step, const std::string& name, const ArrowTypePtr& type) {
  plan_.steps.push_back(std::move(step));
  plan_.fields.push_back(arrow::field(name, Workable(type)));
  schema_.push_back({name, TypeFromArrow(*plan_.fields.back()->type())});
}

void PlanBuilder::Trim(size_t width) {
  if (schema_.size() > width) Project(InputTerms(schema_, width));
}

Terms PlanBuilder::Parse(const std::vector<Column>& columns) {
  Terms terms;
  for (const Column& column : columns) {
    Term& term = terms.emplace_back(ParseTerm(column.text));
    if (column.name && !term.has_alias) term.name = *column.name;
    functions_.udfs.insert(column.functions.udfs.begin(), column.functions.udfs.end());
    functions_.udafs.insert(column.functions.udafs.begin(), column.functions.udafs.end());
  }
  aggregates_.names = AggregateNames(functions_.udafs);
  return terms;
}

void PlanBuilder::Tie(Syntax& node, const Term& term) const {
  ForEachChild(node, [&](Syntax& child) { Tie(child, term); });
  if (node.form != Syntax::kColumn) return;
  const auto column = At(term, node, [&] { return FindField(schema_, node.name); });
  if (column) MakeInput(node, *column);
}

Terms PlanBuilder::Resolve(const Terms& terms) const {
  Terms resolved;
  for (Term term : terms) {
    Tie(term.syntax, term);
    if (term.syntax.form != Syntax::kStar) {
      resolved.push_back(std::move(term));
    } else if (term.syntax.args.empty()) {
      std::ranges::move(InputTerms(schema_, schema_.size()), std::back_inserter(resolved));
    } else {
      const Type type = Bind({{term.syntax.args[0], term.source}}, schema_).exprs[0]->type;
      if (!type.is(Kind::kStruct)) ErrorAt(*term.source, term.syntax.at, "only a struct has a .*");
      term.syntax.form = Syntax::kField;
      for (const Field& field : *type.fields) {
        term.name = term.syntax.name = field.name;
        resolved.push_back(term);
      }
    }
  }
  return resolved;
}

Term PlanBuilder::ResolveOne(const Term& term) const {
  if (term.syntax.form == Syntax::kStar) {
    ErrorAt(*term.source, term.syntax.at, "this takes one value, so it cannot be *");
  }
  return Resolve({term})[0];
}

Bound PlanBuilder::Bind(const Terms& terms, const Schema& schema, bool conditions) const {
  const auto pool = std::make_shared<ExprPool>(now_);
  Binder binder(*pool, schema);
  Bound bound{.pool = pool, .width = schema.size(), .text = Describe(terms)};
  for (const Term& term : terms) {
    bound.exprs.push_back(conditions
                              ? binder.BindCondition(term.syntax, SourceOf(term), aggregates_)
                              : binder.Bind(term.syntax, SourceOf(term), aggregates_));
  }
  return bound;
}

arrow::FieldVector PlanBuilder::FieldsOf(const Terms& terms, const Bound& bound,
                                         const arrow::FieldVector& input) {
  arrow::FieldVector fields;
  for (const Expr* expr : bound.exprs) {
    const std::optional<int> passed = PassedColumn(expr);
    if (int64_t inside = 0; !passed) RequireModest(expr->type, 1, &inside);
    fields.push_back(arrow::field(terms[fields.size()].name,
                                  passed ? input[*passed]->type() : ArrowTypeOf(expr)));
  }
  return fields;
}

bool PlanBuilder::IsUdf(const Syntax& node) const {
  return node.by_name && functions_.udfs.contains(node.name);
}

bool PlanBuilder::IsAggregate(const Syntax& node) const {
  return node.by_name && !IsUdf(node) && std::ranges::count(aggregates_.names, node.name) > 0;
}

bool PlanBuilder::IsWindow(const Syntax& node) const {
  return node.by_name && node.name == "window" && !IsUdf(node);
}

bool PlanBuilder::HasAggregate(const Term& term) const {
  return Contains(term.syntax, [&](const Syntax& node) { return IsAggregate(node); });
}

/// UDFs go first where they can, as a sliding window would give them each row several times.
void PlanBuilder::Lift(Terms& terms) {
  std::optional<std::pair<Syntax, int>> window;
  for (Term& term : terms) LiftUdfs(term.syntax, term);
  for (Term& term : terms) LiftWindows(term.syntax, term, window);
  if (!window) return;
  for (Term& term : terms) LiftUdfs(term.syntax, term);
}

void PlanBuilder::LiftUdfs(Syntax& node, const Term& term) {
  ForEachChild(node, [&](Syntax& child) { LiftUdfs(child, term); });
  if (!IsUdf(node) || Contains(node, [&](const Syntax& part) { return IsWindow(part); })) return;
  if (node.distinct || node.filter) {
    ErrorAt(*term.source, node.at, "DISTINCT and FILTER belong to aggregates");
  }
  const auto pool = std::make_shared<ExprPool>(now_);
  Binder binder(*pool, schema_);
  AggregateUse use{.name = ShownName(node.name)};
  for (const Syntax& arg : node.args) {
    use.args.push_back(binder.Bind(arg, *term.source, aggregates_));
    use.labels.push_back(arg.label);
  }
  const Udf& udf = functions_.udfs.at(node.name);
  const Exprs args =
      At(term, node, [&] { return FitArguments(*pool, use, udf.parts()->parameters); });
  const std::string text = term.TextOf(node);
  Append(
      CallStep({pool, args, schema_.size(), text}, udf, text.substr(0, text.find('(')), use.labels),
      text, udf.parts()->result);
  MakeInput(node, std::ssize(schema_) - 1);
}

void PlanBuilder::LiftWindows(Syntax& node, const Term& term,
                              std::optional<std::pair<Syntax, int>>& known) {
  if (!IsWindow(node)) {
    return ForEachChild(node, [&](Syntax& child) { LiftWindows(child, term, known); });
  }
  if (known && !SameSyntax(known->first, node)) {
    ErrorAt(*term.source, node.at, "two different windows would multiply each other's rows");
  }
  if (!known) {
    const auto pool = std::make_shared<ExprPool>(now_);
    Binder binder(*pool, schema_);
    Exprs args;
    for (const Syntax& arg : node.args) args.push_back(binder.Bind(arg, *term.source, aggregates_));
    const WindowShape shape = At(term, node, [&] { return ShapeOfWindow(args); });
    const Expr* time = At(term, node, [&] { return Coerce(*pool, args[0], Kind::kTimestamp); });
    known.emplace(node, schema_.size());
    Append(WindowStep({pool, {time}, schema_.size(), term.TextOf(node)}, shape), term.TextOf(node),
           WindowType(time->type));
  }
  MakeInput(node, known->second);
}

void PlanBuilder::Project(Terms columns) {
  Lift(columns);
  const Bound bound = Bind(columns, schema_);
  Add(ProjectStep(bound), FieldsOf(columns, bound, plan_.fields));
  for (size_t i = 0; i < schema_.size(); ++i) {
    if (const auto& problem = bound.exprs[i]->type.problem)
      schema_[i].type.problem = plan_.problems[i] = problem;
  }
}

void PlanBuilder::Filter(Term condition) {
  if (condition.has_alias) {
    ErrorAt(*condition.source, condition.syntax.end,
            "syntax error: expected an operator or the end");
  }
  const size_t width = schema_.size();
  Terms terms = {std::move(condition)};
  Lift(terms);
  plan_.steps.push_back(FilterStep(Bind(terms, schema_, /*conditions=*/true)));
  Trim(width);
}

void PlanBuilder::Limit(int64_t rows) {
  if (rows < 0) TypeError("a limit cannot be negative");
  plan_.steps.push_back(LimitStep(rows));
}

void PlanBuilder::Separate(Syntax& node, const Term& term, const Terms& keys, Terms& calls,
                           const Terms& aliases) const {
  const auto is_same = [&](const Term& other) { return SameSyntax(other.syntax, node); };
  const auto key = std::ranges::find_if(keys, is_same);
  if (key != keys.end()) return MakeInput(node, key - keys.begin());
  if (IsAggregate(node)) {
    const auto call = std::ranges::find_if(calls, is_same) - calls.begin();
    if (call == std::ssize(calls)) calls.push_back({node, term.source, term.TextOf(node)});
    return MakeInput(node, std::ssize(keys) + call);
  }
  if (node.form != Syntax::kInput && node.form != Syntax::kColumn) {
    return ForEachChild(node, [&](Syntax& child) { Separate(child, term, keys, calls, aliases); });
  }
  const auto is_named = [&](const Term& other) { return EqualsIgnoreCase(other.name, node.name); };
  const auto alias = std::ranges::find_if(aliases, is_named);
  if (alias != aliases.end()) return MakeInput(node, -1 - (alias - aliases.begin()));
  const auto named_key = std::ranges::find_if(keys, is_named);
  if (named_key != keys.end() && (node.form == Syntax::kColumn || IsWindow(named_key->syntax))) {
    return MakeInput(node, named_key - keys.begin());
  }
  Bind({{node, term.source}}, schema_);  // Throws if there is no such column at all.
  const std::string message = Concat(
      QuoteName(node.name), " is not a key, so it must stand in an aggregate such as max(...)");
  if (!term.source) TypeError(message);
  ErrorAt(*term.source, node.at, message);
}

std::shared_ptr<const Aggregation> PlanBuilder::BindAggregation(Terms keys, const Terms& calls) {
  const auto key_count = std::ssize(keys);
  const std::vector<std::string> names = NamesOf(keys);
  std::string keys_text = Describe(keys);
  Terms terms = std::move(keys);
  terms.insert(terms.end(), calls.begin(), calls.end());
  Lift(terms);

  const auto aggregation = std::make_shared<Aggregation>(schema_.size(), now_);
  Binder binder(aggregation->pool(), schema_);
  Exprs bound_keys;
  for (const Term& key : std::span(terms).first(key_count)) {
    bound_keys.push_back(binder.Bind(key.syntax, SourceOf(key), aggregates_));
  }
  aggregation->SetKeys(bound_keys, names, std::move(keys_text));
  for (Term& call : std::span(terms).subspan(key_count)) {
    const bool distinct = std::exchange(call.syntax.distinct, false);
    const auto add = [&](const AggregateUse& use) {
      aggregation->AddCall(use, distinct, functions_.udafs, call.name);
      return nullptr;
    };
    binder.Bind(call.syntax, *call.source, {.names = aggregates_.names, .bind = add});
  }
  return aggregation;
}

void PlanBuilder::Aggregate(Terms keys, Terms columns, std::optional<Term> having) {
  Terms calls;
  for (Term& column : columns) Separate(column.syntax, column, keys, calls);
  if (having) Separate(having->syntax, *having, keys, calls, columns);
  const auto aggregation = BindAggregation(std::move(keys), calls);
  Add(AggregateStep(aggregation), aggregation->fields());
  if (having) {
    // Only the columns that it names are computed first: the others may fail in the rows it drops.
    const std::function<void(Syntax&)> compute = [&](Syntax& node) {
      ForEachChild(node, compute);
      if (node.form != Syntax::kInput || std::get<int64_t>(node.value) >= 0) return;
      Term& column = columns[-1 - std::get<int64_t>(node.value)];
      if (column.syntax.form != Syntax::kInput) {
        Terms wider = InputTerms(schema_, schema_.size());
        wider.push_back(column);
        Project(std::move(wider));
        MakeInput(column.syntax, std::ssize(schema_) - 1);
      }
      node.value = column.syntax.value;
    };
    compute(having->syntax);
    Filter(std::move(*having));
  }
  Project(std::move(columns));
}

void PlanBuilder::Observe(std::shared_ptr<ObservationState> observation, Terms metrics) {
  const size_t width = schema_.size();
  Terms calls;
  for (Term& metric : metrics) {
    if (Contains(metric.syntax, [&](const Syntax& node) { return IsWindow(node); })) {
      TypeError("a window cannot be observed, as it would change the rows");
    }
    Separate(metric.syntax, metric, {}, calls);
    if (Contains(metric.syntax, [&](const Syntax& node) { return IsUdf(node); })) {
      TypeError("in an observation, a UDF can stand only inside an aggregate");
    }
  }
  const auto aggregation = BindAggregation({}, calls);
  const Bound bound = Bind(metrics, SchemaFromArrow(aggregation->fields()));
  plan_.steps.push_back(ObserveStep(plan_, std::move(observation), aggregation, bound,
                                    FieldsOf(metrics, bound, aggregation->fields())));
  Trim(width);
}

void PlanBuilder::Apply(Terms keys, GroupFunction function, const arrow::FieldVector& output) {
  const arrow::FieldVector input = plan_.fields;
  Lift(keys);
  const auto pool = std::make_shared<ExprPool>(now_);
  Binder binder(*pool, schema_);
  Bound bound{.pool = pool, .width = schema_.size(), .text = Describe(keys)};
  for (const Term& key : keys) {
    bound.exprs.push_back(ExactKey(*pool, binder.Bind(key.syntax, SourceOf(key), aggregates_)));
  }
  Add(ApplyStep(std::move(bound), NamesOf(keys), std::move(function), input, output), output);
}

}  // namespace parshall
