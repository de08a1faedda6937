#include "parshall/monitor/profile.h"

#include "parshall/expr/binder.h"
#include "parshall/monitor/profile_figures.h"
#include "parshall/monitor/profile_plan.h"
#include "parshall/run/scan.h"
#include "parshall/run/scheduler.h"

namespace parshall {

ProfilePlan::ProfilePlan(Schema schema) : schema_(std::move(schema)) {
  Binder binder(scan_.pool(), schema_);
  for (int i = 0; i < std::ssize(schema_); ++i) {
    scan_.Add(MeasureColumn(Written(binder.BindColumn(i)), schema_[i].type));
  }
}

Profile ProfilePlan::Finish(const Partial& totals, std::vector<std::string> notes) const {
  Profile profile{.rows = totals.rows, .notes = std::move(notes)};
  for (size_t i = 0; i < schema_.size(); ++i) {
    AddFigures(schema_[i], TallyOf(totals.BufferOf(i)), profile);
  }
  return profile;
}

std::vector<std::string> NotesForProfile(const Source& source) {
  std::vector<std::string> notes = source.notes();
  if (std::string caveat = source.SchemaCaveat(); !caveat.empty()) notes.push_back(caveat);
  return notes;
}

Profile ProfileOf(const Data& data, const RunOptions& options) {
  const std::shared_ptr<const Source> source = DataAccess::Open(data, PollFor(options));
  const ProfilePlan plan(source->schema());
  const Partial totals = Scan(plan.scan(), *source, options);
  return plan.Finish(totals, NotesForProfile(*source));
}

}  // namespace parshall
