#include "parshall/check/plan/open_source.h"

#include <arrow/array/data.h>

#include <algorithm>
#include <set>

#include "parshall/base/error.h"
#include "parshall/base/strings.h"
#include "parshall/check/kinds/builtin.h"
#include "parshall/check/plan/named_columns.h"
#include "parshall/check/plan/prepared_run.h"
#include "parshall/run/scheduler.h"
#include "parshall/source/files/file_source.h"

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

ChooseFiles ChooserFor(const Suite& suite, int64_t now) {
  if (suite.where().empty()) return {};
  return [&suite, now](const Schema& schema, const Arrays& columns) {
    return Pruner(suite, now, schema, columns).MayHold(ParseExpression(suite.where()));
  };
}

/// A column that the `source:` block names and the data lacks.
std::optional<std::string> UnknownColumn(const CellOptions& cells, const Schema& schema) {
  std::set<std::string> named;
  for (const auto& entry : cells.types) named.insert(entry.first);
  for (const auto& entry : cells.date_formats) named.insert(entry.first);
  for (const std::string& name : named) {
    if (!FindField(schema, name)) return name;
  }
  return std::nullopt;
}

/// Whether some check may fare otherwise with fields that the schema lacks.
bool MayNeedMoreFields(const Suite& suite, const PreparedRun& run) {
  return !run.classic.empty() || std::ranges::any_of(run.scanned, [&](const auto& entry) {
    const Check& check = *suite.entries()[entry.first].check;
    const auto* keyed = dynamic_cast<const KeyCheck*>(&check);
    return entry.second.variants[0].problem ||
           (keyed != nullptr && keyed->rule().columns.empty()) || check.name() == "schema" ||
           check.name() == "has_columns";
  });
}

}  // namespace

std::shared_ptr<Source> OpenFor(const Suite& suite, const Data& data, const PlanSettings& settings,
                                JsonFields fields, const Memo& memo) {
  RequireChecks(suite);
  const Poll poll = PollFor(settings.options);
  const std::vector<std::string>* paths = DataAccess::PathsOf(data);
  if (paths == nullptr) return DataAccess::Open(data, poll);
  FileRequest request{.options = suite.read_options() ? *suite.read_options() : ReadOptions(),
                      .all_fields = fields == JsonFields::kAll,
                      .choose = ChooserFor(suite, settings.now),
                      .memo = memo};
  if (const Files* files = DataAccess::FilesOf(data);
      !files->settings.empty() && Fingerprint(files->options) != Fingerprint(request.options)) {
    TypeError("data that is checked takes its settings from the suite; give them to ReadWith");
  }
  request.has_named_columns = NamedColumnsOf(suite, settings);
  const CellOptions& cells = request.options.cells;
  std::shared_ptr<Source> source = OpenFiles(*paths, poll, request);
  if (!source->SchemaCaveat().empty() &&
      (UnknownColumn(cells, source->schema()) ||
       MayNeedMoreFields(suite, PreparedRun(suite, source, settings)))) {
    request.all_fields = true;
    source = OpenFiles(*paths, poll, request);
  }
  if (const std::string doubt = HeaderDoubt(*source); !doubt.empty()) {
    // A suite that names columns, and finds them all, bears the header out.
    const HasNamedColumns& fits = request.has_named_columns;
    if (fits({}) || !fits(Names(source->schema()))) throw Error(ErrorKind::kData, doubt);
  }
  if (const std::optional<std::string> name = UnknownColumn(cells, source->schema());
      name && source->partitions() > 0) {
    TypeError(Concat("the suite's source names the column ", Quoted(*name),
                     ", which the data lacks", Suggestion(*name, Names(source->schema()))));
  }
  return source;
}

}  // namespace parshall
