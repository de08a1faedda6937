#include "parshall/check/plan/prepared_run.h"

#include <algorithm>

#include "parshall/check/catalogue.h"

namespace parshall {

PreparedRun::PreparedRun(const Suite& suite, std::shared_ptr<const Source> opened,
                         const PlanSettings& settings)
    : suite(suite),
      source(std::move(opened)),
      now(settings.now),
      planner(source->schema(), suite, settings) {
  for (size_t i = 0; i < suite.entries().size(); ++i) {
    const Check& check = *suite.entries()[i].check;
    if (check.AsClassicCheck() != nullptr) {
      classic.push_back(i);
    } else {
      scanned.emplace(i, planner.Plan(check));
    }
  }
  if (!suite.where().empty()) selection = planner.Plan(CheckAt(suite, suite.entries().size()));
  // A column that allows no use has no census, and must not stop a query that has no use for it.
  const auto is_query = [&](size_t i) { return suite.entries()[i].check->name() == "sql"; };
  const auto is_uncountable = [](const Type& type) {
    return type.is_guessed() && type.is_unusable();
  };
  const bool count_for_themselves =
      std::ranges::all_of(classic, is_query) &&
      std::ranges::any_of(source->schema(), is_uncountable, &Field::type);
  if (!classic.empty() && !count_for_themselves) census = planner.PlanCensus();
}

void Rescan::Add(size_t check, const Widenings& widenings) {
  variants_.emplace(check, Plan(CheckAt(suite(), check), widenings));
}

const Check& CheckAt(const Suite& suite, size_t position) {
  static const CheckPtr kRowCount = RowCount({.min = int64_t{0}});
  return position == suite.entries().size() ? *kRowCount : *suite.entries().at(position).check;
}

void RequireChecks(const Suite& suite) {
  if (suite.entries().empty()) TypeError("the suite is empty: it has no checks");
}

}  // namespace parshall
