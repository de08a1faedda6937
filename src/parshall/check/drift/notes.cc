#include "parshall/check/drift/notes.h"

#include <algorithm>

#include "parshall/base/strings.h"
#include "parshall/check/drift/plan.h"
#include "parshall/source/opener.h"

namespace parshall {

void NoteRefsWithoutNullValues(const PreparedRun& run, Report* report) {
  const auto& reading = run.suite.read_options();
  if (!reading || reading->cells.null_values.empty()) return;
  for (const std::string& name : RefsOfDrift(run.suite)) {
    const auto planned = run.planner.references().find(name);
    if (planned == run.planner.references().end() ||
        std::ranges::none_of(planned->second.source->schema(), &Type::is_guessed, &Field::type)) {
      continue;
    }
    const std::string own = run.planner.settings().options.references.at(name).opener().settings();
    if (own.find(R"("null_values")") != std::string::npos) continue;
    report->notes.push_back(Concat("the suite's null_values do not apply to the table ",
                                   Quoted(name), "; give it its own with --source ", name,
                                   ".null_values=TEXT or parshall.source"));
  }
}

}  // namespace parshall
