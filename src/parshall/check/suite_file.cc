// The suite file format, version 1.

#include <algorithm>
#include <map>

#include "parshall/base/error.h"
#include "parshall/base/number.h"
#include "parshall/base/strings.h"
#include "parshall/check/catalogue.h"
#include "parshall/check/open_source.h"
#include "parshall/check/settings.h"
#include "parshall/check/suite.h"

namespace parshall {
namespace {

/// Every key that any check takes. Those that a check does not have stay empty.
struct Arguments {
  Columns columns;
  Bounds bounds;
  std::vector<Value> values;
  std::string pattern;
  std::string expr;
  CheckOptions options;
};

struct Kind {
  bool judges_rows;
  std::vector<std::string> keys;
  CheckPtr (*make)(const Arguments&);
};

const std::map<std::string, Kind>& Catalogue() {
  using A = const Arguments&;
  static const std::map<std::string, Kind> kCatalogue = {
      {"not_null",
       {true, {"column", "columns"}, [](A a) { return NotNull(a.columns, a.options); }}},
      {"between",
       {true,
        {"column", "columns", "min", "max"},
        [](A a) { return Between(a.columns, a.bounds, a.options); }}},
      {"in_set",
       {true,
        {"column", "columns", "values"},
        [](A a) { return InSet(a.columns, a.values, a.options); }}},
      {"length",
       {true,
        {"column", "columns", "min", "max"},
        [](A a) { return Length(a.columns, a.bounds, a.options); }}},
      {"matches",
       {true,
        {"column", "columns", "pattern"},
        [](A a) { return Matches(a.columns, a.pattern, a.options); }}},
      {"struct_non_empty",
       {true, {"column", "columns"}, [](A a) { return StructNonEmpty(a.columns, a.options); }}},
      {"satisfies", {true, {"expr"}, [](A a) { return Satisfies(a.expr, a.options); }}},
      {"row_count", {false, {"min", "max"}, [](A a) { return RowCount(a.bounds, a.options); }}},
      {"completeness",
       {false,
        {"column", "min", "max"},
        [](A a) { return Completeness(a.columns[0], a.bounds, a.options); }}},
      {"metric",
       {false, {"expr", "min", "max"}, [](A a) { return Metric(a.expr, a.bounds, a.options); }}}};
  return kCatalogue;
}

CheckOptions ReadOptions(Settings& settings) {
  CheckOptions options;
  for (const auto& [key, text] :
       {std::pair("id", &options.id), std::pair("where", &options.where)}) {
    if (!settings.Has(key)) continue;
    *text = settings.Text(key);
    if (Trim(*text).empty()) settings.Fail(key, Concat(key, " is empty"));
  }
  if (settings.Choice("severity", "critical", "warning")) options.severity = Severity::kWarning;
  if (settings.Has("tolerance"))
    options.tolerance = ParseDouble(settings.Text("tolerance")).value_or(-1);
  options.fail_nulls = settings.Choice("nulls", "skip", "fail");
  options.allow_empty = settings.Choice("allow_empty", "false", "true");
  return options;
}

Arguments ReadArguments(Settings& settings, const Kind& kind) {
  const auto takes = [&](const char* key) { return std::ranges::count(kind.keys, key) > 0; };
  Arguments arguments{.bounds = {.min = settings.Scalar("min"), .max = settings.Scalar("max")},
                      .options = ReadOptions(settings)};
  if (settings.Has("columns")) {
    if (settings.Has("column")) settings.Fail("columns", "give column or columns, not both");
    arguments.columns = settings.Texts("columns");
  } else if (takes("column")) {
    arguments.columns = {settings.Text("column")};
  }
  if (takes("values")) arguments.values = settings.Scalars("values");
  if (takes("pattern")) arguments.pattern = settings.Text("pattern");
  if (takes("expr")) arguments.expr = settings.Text("expr");
  return arguments;
}

const Kind& KindOf(Settings& settings) {
  const std::string name = settings.Text("check");
  const auto found = Catalogue().find(name);
  if (found != Catalogue().end()) return found->second;
  std::vector<std::string> names;
  for (const auto& entry : Catalogue()) names.push_back(entry.first);
  const std::string hint = Suggestion(name, names);
  settings.Fail("check", Concat("there is no check ", Quoted(name),
                                hint.empty() ? "; there are " + Join(names, ", ") : hint));
}

/// "suite.yaml, line 7, ", or nothing for a suite that is not from a file.
using FilePlace = std::function<std::string(std::string_view part)>;

void AddCheck(Suite& suite, const JsonValue& item, const FilePlace& place) {
  const std::string number = std::to_string(suite.entries().size() + 1);
  Settings settings(
      item, [&](std::string_view part) { return Concat(place(part), "check ", number, ": "); });
  const Kind& kind = KindOf(settings);
  std::vector<std::string> keys = kind.keys;
  keys.insert(keys.end(), {"check", "id", "severity", "where"});
  if (kind.judges_rows) keys.insert(keys.end(), {"tolerance", "nulls", "allow_empty"});
  settings.AllowOnly(keys, settings.Text("check"));
  const Arguments arguments = ReadArguments(settings, kind);
  try {
    suite.Add(kind.make(arguments));
  } catch (const Error& error) {
    settings.Fail("", error.what());
  }
}

JsonValue Document(std::string_view json) {
  return {.kind = Trim(json).starts_with('{') ? JsonKind::kObject : JsonKind::kNull,
          .text = Trim(json)};
}

}  // namespace

Suite Suite::FromJson(std::string_view json, const std::string& file, const Params& params) {
  const FilePlace place = [&](std::string_view part) -> std::string {
    if (file.empty()) return {};
    // Text with escapes is a copy, and has no place in the document.
    if (std::less()(part.data(), json.data()) ||
        std::less()(json.data() + json.size(), part.data())) {
      return file + ", ";
    }
    return Concat(file, ", line ", std::to_string(1 + std::count(json.data(), part.data(), '\n')),
                  ", ");
  };
  Settings settings(Document(json),
                    [&](std::string_view part) { return place(part) + "the suite: "; });
  if (settings.Has("version") && settings.Text("version") != "1") {
    settings.Fail("version",
                  Concat("this Parshall reads version 1, not ", Quoted(settings.Text("version"))));
  }
  settings.AllowOnly({"version", "params", "where", "source", "checks"}, "a suite");
  Suite suite;
  suite.params_ = params;
  if (settings.Has("where")) suite.Where(settings.Text("where"));
  if (settings.Has("source")) {
    Settings block = settings.Mapping("source");
    suite.read_options_ = ReadSourceBlock(block);
  }
  for (const JsonValue& item : settings.List("checks")) AddCheck(suite, item, place);
  if (suite.entries().empty() && !file.empty())
    settings.Fail("checks", "it is empty: it has no checks");
  AddSourceChecks(suite);
  return suite;
}

Suite& Suite::AddJson(std::string_view json) {
  AddCheck(*this, Document(json), [](std::string_view) { return std::string(); });
  return *this;
}

}  // namespace parshall
