#include "parshall/check/plan/open_source.h"

#include <algorithm>

#include "parshall/base/error.h"
#include "parshall/check/kinds/builtin.h"
#include "parshall/check/plan/prepared_run.h"
#include "parshall/check/plan/pruning.h"
#include "parshall/run/scheduler.h"
#include "parshall/source/unread_source.h"

namespace parshall {
namespace {

/// Both arguments must outlive the result.
HasNamedColumns NamedColumnsOf(const Suite& suite, const PlanSettings& settings) {
  return [&suite, &settings](const std::vector<std::string>& names) {
    // Columns of nulls suit any use, so only their names matter.
    Schema schema;
    for (const std::string& name : names) schema.push_back({name, Kind::kNull});
    const PreparedRun run(suite, UnreadSource(schema), settings);
    if (run.selection && run.selection->variants[0].lacks_column) return false;
    return std::ranges::none_of(
        run.scanned, [](const auto& entry) { return entry.second.variants[0].lacks_column; });
  };
}

/// Whether some check may fare otherwise with fields that the schema lacks.
bool MayNeedMoreFields(const Suite& suite, const PreparedRun& run) {
  return !run.classic.empty() || std::ranges::any_of(run.scanned, [&](const auto& entry) {
    const CheckTraits& traits = TraitsOf(*suite.entries()[entry.first].check);
    const Variant& variant = entry.second.variants[0];
    return variant.problem || variant.lacks_column || traits.schema_use() != SchemaUse::kNone ||
           traits.UsesEveryColumn();
  });
}

}  // namespace

std::shared_ptr<Source> OpenFor(const Suite& suite, const Data& data, const PlanSettings& settings,
                                JsonFields fields, const Memo& memo, bool to_write_back) {
  RequireChecks(suite);
  OpenRequest request{.poll = PollFor(settings.options),
                      .options = suite.read_options() ? *suite.read_options() : ReadOptions(),
                      .has_named_columns = NamedColumnsOf(suite, settings),
                      .all_fields = fields == JsonFields::kAll,
                      .to_write_back = to_write_back,
                      .prune = PruneFor(suite, settings.now),
                      .memo = memo};
  std::shared_ptr<Source> source = data.opener().Open(request);
  if (!source->SchemaCaveat().empty() &&
      MayNeedMoreFields(suite, PreparedRun(suite, source, settings))) {
    request.all_fields = true;
    source = data.opener().Open(request);
  }
  return source;
}

}  // namespace parshall
