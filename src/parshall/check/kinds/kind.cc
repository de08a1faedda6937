#include "parshall/check/kinds/kind.h"

#include "parshall/check/catalogue.h"

namespace parshall {
namespace {

using enum KeyInfo::Form;
using Keys = std::vector<KeyInfo>;

Keys operator+(Keys keys, const Keys& more) {
  keys.insert(keys.end(), more.begin(), more.end());
  return keys;
}

Keys ColumnKeys(const char* several = "Several columns. A row fails if any of them does.") {
  return {{"column", kText, "A top-level name, or a dotted path into a struct."},
          {"columns", kTexts, several}};
}

Keys KeyKeys() { return ColumnKeys("The columns of a composite key."); }

Keys BoundKeys() {
  return {{"min", kBound, "The least value that is allowed."},
          {"max", kBound, "The greatest value that is allowed."},
          {"above", kBound, "In place of min, where the bound itself is not allowed."},
          {"below", kBound, "In place of max, where the bound itself is not allowed."}};
}

Keys SetKeys() {
  return {
      {"values", kValues, "The set. A number equals text that is written as that number.", true},
      {"ignore_case", kFlag, "Compares text in lower case."}};
}

Columns ColumnsIn(Settings& settings) {
  if (!settings.Has("columns")) return {settings.Text("column")};
  if (settings.Has("column")) settings.Fail("columns", "give column or columns, not both");
  return settings.Texts("columns");
}

Bounds BoundsIn(Settings& settings) {
  return {settings.Bound("min"), settings.Bound("max"), settings.Bound("above"),
          settings.Bound("below")};
}

Case CaseIn(Settings& settings) {
  return settings.Choice("ignore_case", "false", "true") ? Case::kIgnored : Case::kExact;
}

std::string OptionalText(Settings& settings, std::string_view key) {
  return settings.Has(key) ? settings.Text(key) : "";
}

using S = Settings&;
using O = const CheckOptions&;

std::vector<CheckKind> RowKinds() {
  return {
      {"not_null", "The value is not null.", true, ColumnKeys(),
       "{check: not_null, column: order_id}", [](S s, O o) { return NotNull(ColumnsIn(s), o); }},
      {"is_null", "The value is null.", true, ColumnKeys(),
       R"({check: is_null, column: shipped_at, where: "status = 'open'"})",
       [](S s, O o) { return AlwaysNull(ColumnsIn(s), o); }},
      {"exactly_one_not_null",
       "Exactly one of the columns has a value.",
       true,
       {{"columns", kTexts, "Two or more columns.", true}},
       "{check: exactly_one_not_null, columns: [email, phone]}",
       [](S s, O o) { return ExactlyOneNotNull(s.Texts("columns"), o); }},
      {"between", "The number, date or timestamp is within the bounds.", true,
       ColumnKeys() + BoundKeys(), "{check: between, column: price, above: 0, max: 1000}",
       [](S s, O o) { return Between(ColumnsIn(s), BoundsIn(s), o); }},
      {"in_set", "The value is one of a set.", true, ColumnKeys() + SetKeys(),
       "{check: in_set, column: status, values: [open, shipped]}",
       [](S s, O o) { return InSet(ColumnsIn(s), s.Scalars("values"), o, CaseIn(s)); }},
      {"not_in_set", "The value is none of a set.", true, ColumnKeys() + SetKeys(),
       "{check: not_in_set, column: name, values: [test, unknown], ignore_case: true}",
       [](S s, O o) { return NotInSet(ColumnsIn(s), s.Scalars("values"), o, CaseIn(s)); }},
      {"length", "The text's length, in characters, is within the bounds.", true,
       ColumnKeys() + BoundKeys(), "{check: length, column: zip, min: 5, max: 5}",
       [](S s, O o) { return Length(ColumnsIn(s), BoundsIn(s), o); }},
      {"matches", "The pattern is found in the text.", true,
       ColumnKeys() +
           Keys{{"pattern", kText,
                 "A regular expression, as in Java. Use ^ and $ for the whole text.", true},
                {"ignore_case", kFlag, "ASCII letters match in either case."}},
       "{check: matches, column: code, pattern: '^[A-Z]{3}$'}",
       [](S s, O o) { return Matches(ColumnsIn(s), s.Text("pattern"), o, CaseIn(s)); }},
      {"parses_as", "The value can be read as a type.", true,
       ColumnKeys() + Keys{{"type", kText,
                            "A type as CAST names it, such as int, decimal(10,2) or date.", true},
                           {"format", kText,
                            "A pattern such as dd/MM/yyyy. Without one, dates are yyyy-MM-dd."}},
       "{check: parses_as, column: born, type: date, format: dd/MM/yyyy}",
       [](S s, O o) {
         return ParsesAs(ColumnsIn(s), s.Text("type"), o, OptionalText(s, "format"));
       }},
      {"struct_non_empty", "The struct has a field that is not null.", true, ColumnKeys(),
       "{check: struct_non_empty, column: address}",
       [](S s, O o) { return StructNonEmpty(ColumnsIn(s), o); }},
      {"satisfies",
       "A condition is true.",
       true,
       {{"expr", kText, "A condition in Spark SQL.", true}},
       "{check: satisfies, expr: shipped_at >= ordered_at}",
       [](S s, O o) { return Satisfies(s.Text("expr"), o); }},
      {"unique",
       "No other row has the key, which by default is the whole row. Every row of a repeated key "
       "fails.",
       true,
       KeyKeys() + Keys{{"nulls",
                         kText,
                         "A key that holds a null is skipped as distinct, repeats an equal one, or "
                         "fails. For the whole row the default is equal.",
                         false,
                         {"distinct", "equal", "fail", "skip"}}},
       "{check: unique, columns: [order_id, line]}",
       [](S s, O o) {
         const Columns key = s.Has("column") || s.Has("columns") ? ColumnsIn(s) : Columns();
         if (key.empty() && s.Has("columns")) s.Fail("columns", "columns is empty");
         if (!s.Has("nulls")) return Unique(key, o);
         return Unique(key, o, s.Text("nulls") == "equal" ? NullKeys::kEqual : NullKeys::kDistinct);
       }},
      {"foreign_key", "Another table has the key. A key that holds a null is skipped.", true,
       KeyKeys() + Keys{{"ref", kText, "The table's name, as given to --ref or refs.", true},
                        {"ref_columns", kTexts, "The key's columns there, if their names differ."}},
       "{check: foreign_key, column: customer_id, ref: customers, ref_columns: [id]}",
       [](S s, O o) {
         return ForeignKey(ColumnsIn(s), s.Text("ref"),
                           s.Has("ref_columns") ? s.Texts("ref_columns") : Columns(), o);
       }}};
}

CheckPtr SchemaIn(Settings& settings, const CheckOptions& options) {
  Settings types = settings.Mapping("columns");
  std::vector<std::pair<std::string, std::string>> columns;
  for (const std::string& name : types.Keys()) columns.emplace_back(name, types.Text(name));
  return HasSchema(
      columns, options,
      settings.Choice("strict", "true", "false") ? OtherColumns::kAllowed : OtherColumns::kRefused);
}

std::vector<CheckKind> FigureKinds() {
  const Keys column = {{"column", kText, ColumnKeys()[0].doc, true}};
  return {
      {"row_count", "The number of rows is within the bounds.", false, BoundKeys(),
       "{check: row_count, min: 1000}", [](S s, O o) { return RowCount(BoundsIn(s), o); }},
      {"completeness", "The share of rows that have a value is within the bounds.", false,
       column + BoundKeys(), "{check: completeness, column: email, min: 0.95}",
       [](S s, O o) { return Completeness(s.Text("column"), BoundsIn(s), o); }},
      {"distinct_ratio",
       "The different values, as a share of the values that are not null, are within the bounds.",
       false, KeyKeys() + BoundKeys(), "{check: distinct_ratio, column: email, min: 0.9}",
       [](S s, O o) { return DistinctRatio(ColumnsIn(s), BoundsIn(s), o); }},
      {"unique_ratio",
       "The different values other than null, as a share of all rows, are within the bounds.",
       false, KeyKeys() + BoundKeys(), "{check: unique_ratio, column: email, min: 0.9}",
       [](S s, O o) { return UniqueRatio(ColumnsIn(s), BoundsIn(s), o); }},
      {"metric", "An aggregate is within the bounds.", false,
       Keys{{"expr", kText, "An expression of aggregates in Spark SQL.", true}} + BoundKeys(),
       "{check: metric, expr: avg(price), min: 10, max: 50}",
       [](S s, O o) { return Metric(s.Text("expr"), BoundsIn(s), o); }},
      {"freshness",
       "The latest date or timestamp is recent, and not far in the future. A date counts as its "
       "midnight.",
       false,
       column + Keys{{"max_age", kText, "Such as 90m, 6h, 2d, 1w or 1 month.", true},
                     {"max_ahead", kText,
                      "How far in the future it may be. By default 1d, which allows for zones and "
                      "for clocks that differ."},
                     {"timezone", kText,
                      "The zone of values that have none, such as Asia/Tokyo. By default, UTC."}},
       "{check: freshness, column: loaded_at, max_age: 6h}",
       [](S s, O o) {
         const auto span = [&](const char* key) {
           return s.NamesParam(key) ? ToString(s.Bound(key)) : s.Text(key);
         };
         const std::string age = span("max_age");
         return Freshness(s.Text("column"), age, o, OptionalText(s, "timezone"),
                          s.Has("max_ahead") ? span("max_ahead") : "");
       }},
      {"has_columns",
       "The columns are there.",
       false,
       {{"columns", kTexts, "Their names or paths.", true}},
       "{check: has_columns, columns: [order_id, price]}",
       [](S s, O o) { return HasColumns(s.Texts("columns"), o); }},
      {"schema",
       "The columns are there with these types. A column of a text file has any type that all its "
       "cells can be read as.",
       false,
       {{"columns", kMapping,
         "From names to types as Spark SQL writes them. A bare decimal, array, map or struct is "
         "any.",
         true},
        {"strict", kFlag, "Any other column fails the check, unless this is false."}},
       "{check: schema, columns: {order_id: bigint, price: 'decimal(10,2)'}, strict: false}",
       SchemaIn}};
}

}  // namespace

const std::vector<CheckKind>& internal::CheckKinds() {
  static const std::vector<CheckKind> kKinds = [] {
    std::vector<CheckKind> all;
    for (const auto& kinds : {RowKinds(), FigureKinds(), AnomalyKinds()})
      all.insert(all.end(), kinds.begin(), kinds.end());
    return all;
  }();
  return kKinds;
}

std::vector<KeyInfo> internal::CommonKeys(bool judges_rows) {
  Keys keys = {
      {"id", kText,
       "The check's name in reports. By default it is derived from the check's content."},
      {"severity",
       kText,
       "A failed warning does not fail the run.",
       false,
       {"critical", "warning"}},
      {"where", kText, "A condition that selects the rows to look at."},
      {"by", kTexts, "Columns whose values form groups. The check fails if it does in any group."},
      {"allow_empty", kFlag,
       "Having no row to judge is no cause for a warning, and lets a figure that is null pass."}};
  if (!judges_rows) return keys;
  return keys + Keys{{"tolerance", kNumber,
                      "The share of judged rows that may fail, from 0, the default, to 1."},
                     {"nulls",
                      kText,
                      "What becomes of a row whose value or verdict is null.",
                      false,
                      {"skip", "fail"}}};
}

}  // namespace parshall
