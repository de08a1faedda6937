#include "parshall/check/open_source.h"

#include <arrow/array/data.h>

#include <algorithm>
#include <map>
#include <set>

#include "parshall/base/strings.h"
#include "parshall/check/prepared_run.h"
#include "parshall/run/scheduler.h"
#include "parshall/source/file_source.h"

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

ChooseFiles ChooserFor(const Suite& suite, const RunOptions& options) {
  if (suite.where().empty()) return {};
  return [&suite, now = PlanSettings(options).now](const Schema& schema, const Arrays& columns) {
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
  return std::ranges::any_of(run.scanned, [&](const auto& entry) {
    const std::string& kind = suite.entries()[entry.first].check->name();
    return entry.second.variants[0].problem || kind == "schema" || kind == "has_columns";
  });
}

/// How the checks use a text column.
struct Uses {
  bool by_date_pattern = false;
  bool as_text = false;
  bool as_value = false;
};

std::map<int, Uses> UsesOf(const PreparedRun& run) {
  std::map<int, Uses> columns;
  for (const Measure& measure : run.planner.plan().measures()) {
    Walk(RootsOf(measure), [&](const Expr* expr) {
      for (const Expr* arg : expr->args) {
        if (arg->op != kDecodeOp || !arg->args[0]->input) continue;
        Uses& uses = columns[*arg->args[0]->input];
        const std::string name = expr->op.substr(0, expr->op.find(' '));
        static const std::set<std::string> kOnText = {"rlike", "length", "in"};
        (name == "to_timestamp" ? uses.by_date_pattern
                                : (kOnText.contains(name) ? uses.as_text : uses.as_value)) = true;
      }
      return true;
    });
  }
  return columns;
}

/// A column that checks look at only as text stays as it is written. Gives whether the request
/// has changed.
bool KeepWrittenText(const PreparedRun& run, const std::vector<int>& respelled,
                     FileRequest& request) {
  std::map<int, Uses> columns = UsesOf(run);
  CellOptions& cells = request.options.cells;
  bool changed = false;
  for (const int column : respelled) {
    const auto [by_date_pattern, as_text, as_value] = columns[column];
    const std::string& name = run.source->schema()[column].name;
    if (!by_date_pattern && !as_text) continue;
    changed = true;
    if (!as_value) {
      cells.types[name] = {Kind::kString};
    } else if (by_date_pattern && !run.source->schema()[column].type.is_number()) {
      TypeError(
          Concat("some checks use the values of ", Quoted(name),
                 ", which are respelled, and one reads its text with a date pattern. Leave that "
                 "pattern out, and give it as date_format in the suite's source; or say types: {",
                 name, ": string} there, and use to_date throughout"));
    } else {
      request.notes.push_back(Concat(
          "as some checks use the values of ", Quoted(name),
          ", those on its text see it respelled, with decimal points and dates as yyyy-mm-dd"));
    }
  }
  return changed;
}

}  // namespace

std::shared_ptr<Source> OpenFor(const Suite& suite, const Data& data, const RunOptions& options,
                                JsonFields fields, const Memo& memo) {
  RequireChecks(suite);
  const Poll poll = PollFor(options);
  const std::vector<std::string>* paths = DataAccess::PathsOf(data);
  if (paths == nullptr) return DataAccess::Open(data, poll);
  FileRequest request{.options = suite.read_options() ? *suite.read_options() : ReadOptions(),
                      .all_fields = fields == JsonFields::kAll,
                      .choose = ChooserFor(suite, options),
                      .memo = memo};
  CellOptions& cells = request.options.cells;
  std::shared_ptr<Source> source = OpenFiles(*paths, poll, request);
  if (!source->SchemaCaveat().empty() &&
      (UnknownColumn(cells, source->schema()) ||
       MayNeedMoreFields(suite, PreparedRun(suite, source, options)))) {
    request.all_fields = true;
    source = OpenFiles(*paths, poll, request);
  }
  if (const std::optional<std::string> name = UnknownColumn(cells, source->schema());
      name && source->partitions() > 0) {
    TypeError(Concat("the suite's source names the column ", Quoted(*name),
                     ", which the data lacks", Suggestion(*name, Names(source->schema()))));
  }
  const std::vector<int> respelled = RespelledColumns(*source);
  const bool again = !respelled.empty() &&
                     KeepWrittenText(PreparedRun(suite, source, options), respelled, request);
  return again ? OpenFiles(*paths, poll, request) : source;
}

}  // namespace parshall
