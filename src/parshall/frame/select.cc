#include "parshall/frame/select.h"

#include <arrow/type.h>

#include <algorithm>

#include "parshall/base/strings.h"
#include "parshall/frame/plan_builder.h"

namespace parshall {
namespace {

/// Makes `t.x` into `x` and `t.*` into `*`. As in Spark, the view wins over a struct of its name.
void DropQualifier(Syntax& node, const std::string& qualifier, const Plan& view) {
  const auto has_column = [&](const std::string& name) {
    return std::ranges::any_of(view.fields,
                               [&](auto& field) { return EqualsIgnoreCase(field->name(), name); });
  };
  const bool qualified =
      (node.form == Syntax::kField || node.form == Syntax::kStar) && !node.args.empty() &&
      node.args[0].form == Syntax::kColumn && EqualsIgnoreCase(node.args[0].name, qualifier) &&
      (!has_column(qualifier) || (node.form == Syntax::kField && has_column(node.name)));
  if (!qualified) {
    return ForEachChild(node, [&](Syntax& child) { DropQualifier(child, qualifier, view); });
  }
  node.args.clear();
  if (node.form == Syntax::kField) node.form = Syntax::kColumn;
}

/// A key may be a selected column's position, or its name if the view has no such column.
Term KeyFor(const Term& key, const Terms& columns) {
  const Syntax& node = key.syntax;
  if (node.form == Syntax::kLiteral && node.type.is(Kind::kInt)) {
    const int64_t position = std::get<int64_t>(node.value);
    if (position < 1 || position > std::ssize(columns)) {
      ErrorAt(*key.source, node.at, "there is no selected column at this position");
    }
    return columns[position - 1];
  }
  const auto named = std::ranges::find_if(columns, [&](const Term& column) {
    return node.form == Syntax::kColumn && EqualsIgnoreCase(column.name, node.name);
  });
  return named != columns.end() ? *named : key;
}

}  // namespace

Plan PlanSelect(Select select, const Plan& view, const internal::Functions& functions) {
  PlanBuilder builder(view, functions);
  const auto resolve = [&](Term& term) {
    DropQualifier(term.syntax, select.qualifier, view);
    return builder.Resolve({term});
  };
  Terms columns;
  for (Term& column : select.columns)
    std::ranges::move(resolve(column), std::back_inserter(columns));
  Terms keys;
  for (Term& key : select.keys) keys.push_back(KeyFor(resolve(key)[0], columns));
  const auto aggregates = [&](const Term& column) { return builder.HasAggregate(column); };
  if (select.group_by_all)
    std::ranges::remove_copy_if(columns, std::back_inserter(keys), aggregates);
  if (select.having) select.having = resolve(*select.having)[0];

  if (select.where) builder.Filter(resolve(*select.where)[0]);
  if (!keys.empty() || select.having || std::ranges::any_of(columns, aggregates)) {
    builder.Aggregate(keys, columns, select.having);
  } else {
    builder.Project(columns);
  }
  if (select.limit) builder.Limit(*select.limit);
  return std::move(builder).Finish();
}

}  // namespace parshall
