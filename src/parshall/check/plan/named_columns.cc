#include "parshall/check/plan/named_columns.h"

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

#include "parshall/check/kinds/builtin.h"
#include "parshall/check/plan/prepared_run.h"
#include "parshall/source/unread_source.h"

namespace parshall {
namespace {

bool TellsOfMissingColumn(std::string_view message) {
  return message.find("there is no column") != std::string_view::npos;
}

bool LacksColumn(const PlannedCheck& planned) {
  const std::optional<Problem>& problem = planned.variants[0].problem;
  return problem && TellsOfMissingColumn(problem->message);
}

/// For these a missing column is no problem but a fault, and their figures are named for faults.
bool FaultsMissingColumn(const Check& check, const Schema& schema, int64_t now) {
  const auto* typed = dynamic_cast<const TypedObservableCheck*>(&check);
  if (typed == nullptr || (check.name() != "schema" && check.name() != "has_columns")) return false;
  ExprPool pool(now);
  Binder binder(pool, schema);
  return std::ranges::any_of(typed->Bind(binder, {}),
                             [](const auto& fault) { return TellsOfMissingColumn(fault.first); });
}

}  // namespace

HasNamedColumns NamedColumnsOf(const Suite& suite, const PlanSettings& settings) {
  return [&suite, &settings](const std::vector<std::string>& names) {
    // Columns of nulls suit any use, so only their names matter.
    Schema schema;
    for (const std::string& name : names) schema.push_back({name, Kind::kNull});
    const PreparedRun run(suite, UnreadSource(schema), settings);
    if (run.selection && LacksColumn(*run.selection)) return false;
    return std::ranges::none_of(run.scanned, [&](const auto& entry) {
      const Check& check = *suite.entries()[entry.first].check;
      return LacksColumn(entry.second) || (!entry.second.variants[0].problem &&
                                           FaultsMissingColumn(check, schema, settings.now));
    });
  };
}

}  // namespace parshall
