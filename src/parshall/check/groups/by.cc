#include "parshall/check/groups/by.h"

#include <algorithm>
#include <optional>

#include "parshall/aggregate/functions/registry.h"
#include "parshall/base/error.h"
#include "parshall/base/strings.h"
#include "parshall/expr/cells/meant_key.h"

namespace parshall {
namespace {

/// Whether the schema has a column of this very name, or a field at this path.
bool NamesColumn(const Schema& schema, const std::string& name) {
  if (FindField(schema, name)) return true;
  const Schema* fields = &schema;
  for (const std::string& part : SplitPath(name)) {
    const std::optional<int> index = fields != nullptr ? FindField(*fields, part) : std::nullopt;
    if (!index) return false;
    fields = (*fields)[*index].type.fields.get();
  }
  return true;
}

bool ReadsColumn(const Syntax& syntax) {
  return syntax.form == Syntax::kColumn || std::ranges::any_of(syntax.args, ReadsColumn);
}

/// Nothing for a bare name, mere words or a constant, each of which stands for a missing column.
std::optional<Syntax> AsKeyExpression(const std::string& name) {
  try {
    Syntax syntax = ParseExpression(name);
    if (syntax.form != Syntax::kColumn && ReadsColumn(syntax)) return syntax;
  } catch (const Error&) {
    const bool has_syntax = name.find_first_of("('=<>+*|") != std::string::npos;
    if (has_syntax || Lower(name).starts_with("case when")) throw;
  }
  return std::nullopt;
}

const Expr* BindKeyPart(Binder& binder, const std::string& name) {
  const auto column = [&] { return AsKey(binder.pool(), binder.BindColumn(name)); };
  if (NamesColumn(binder.schema(), name)) return column();
  try {
    if (const std::optional<Syntax> syntax = AsKeyExpression(name)) {
      const Expr* value = binder.Bind(*syntax, name, {.names = AggregateNames()});
      return AsKey(binder.pool(), MeantAsKey(binder.pool(), *syntax, value));
    }
  } catch (const Error&) {
    // `Mass (kg)` is more likely a slip for the column `Mass (g)` than a call.
    const std::vector<std::string> names = Names(binder.schema());
    const auto is_part = [&](const std::string& known) { return name.find(known) != name.npos; };
    std::vector<std::string> others;
    std::ranges::remove_copy_if(names, std::back_inserter(others), is_part);
    if (Suggestion(name, others).empty()) throw;
  }
  return column();
}

}  // namespace

KeyColumns KeyNamed(Binder& binder, const std::vector<std::string>& names) {
  Exprs values;
  for (const std::string& name : names) values.push_back(BindKeyPart(binder, name));
  return {values, names};
}

}  // namespace parshall
