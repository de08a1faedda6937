#include "parshall/check/plan/open_source.h"

#include <arrow/array/data.h>

#include <algorithm>

#include "parshall/base/error.h"
#include "parshall/check/kinds/builtin.h"
#include "parshall/check/plan/prepared_run.h"
#include "parshall/run/scheduler.h"
#include "parshall/source/unread_source.h"

namespace parshall {
namespace {

/// Finds the files in which a condition may hold, from their folders' values alone.
class Pruner {
 public:
  Pruner(const Suite& suite, int64_t now, const Schema& schema, const Arrays& columns)
      : suite_(suite), now_(now), schema_(schema), columns_(columns) {}

  Bits MayHold(const Syntax& condition) const {
    const bool both = condition.name == "and";
    if (condition.form != Syntax::kCall || (!both && condition.name != "or"))
      return Evaluate(condition);
    Bits files = MayHold(condition.args[0]);
    for (const Syntax& part : std::span(condition.args).subspan(1)) {
      files = both ? files & MayHold(part) : files | MayHold(part);
    }
    return files;
  }

 private:
  Bits Evaluate(const Syntax& condition) const {
    const int64_t files = columns_[0]->length;
    try {
      ExprPool pool(now_);
      const Expr* holds = Binder(pool, schema_)
                              .WithParams(suite_.params())
                              .BindCondition(condition, suite_.where(), {});
      Evaluator evaluator(pool);
      evaluator.StartBatch(files, [&](int column) { return Wrap(columns_[column]); });
      const Vector& verdicts = evaluator.Flat(holds);
      return verdicts.True() | verdicts.Faulted();
    } catch (const Error&) {
      // It needs stored columns, or has a mistake that the run will report.
      return {files, true};
    }
  }

  const Suite& suite_;
  int64_t now_;
  const Schema& schema_;
  const Arrays& columns_;
};

Prune PruneFor(const Suite& suite, int64_t now) {
  if (suite.where().empty()) return {};
  return [&suite, now](const Schema& schema, const Arrays& columns) {
    return Pruner(suite, now, schema, columns).MayHold(ParseExpression(suite.where()));
  };
}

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
    return entry.second.variants[0].problem || traits.schema_use() != SchemaUse::kNone ||
           (traits.key_rule() != nullptr && traits.key_rule()->columns.empty());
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
