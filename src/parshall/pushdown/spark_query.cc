#include "parshall/pushdown/spark_query.h"

#include <arrow/array/data.h>
#include <arrow/record_batch.h>

#include <algorithm>
#include <string_view>
#include <utility>

#include "parshall/base/error.h"
#include "parshall/base/strings.h"
#include "parshall/pushdown/spark_sql.h"
#include "parshall/types/arrow_vector.h"

namespace parshall {
namespace {

size_t PositionOf(std::vector<std::string>& texts, const std::string& text) {
  const size_t position = std::ranges::find(texts, text) - texts.begin();
  if (position == texts.size()) texts.push_back(text);
  return position;
}

constexpr std::string_view kSummaryMeasure = "sum, mean and variance";

bool UseMeasure(SparkSql& sql, const Measure& measure) {
  // The rest of this name holds settings that change no SQL.
  const std::string name = measure.name.starts_with("row verdicts") ? "row verdicts" : measure.name;
  if (measure.args.empty()) return sql.Use(name, Kind::kBoolean);
  return std::ranges::all_of(measure.args, [&](const Expr* arg) {
    // Spark may round a running sum of decimals unless it has ten digits to spare.
    const bool may_round = name == kSummaryMeasure && arg->type.precision + 10 > kMaxDigits;
    return !may_round && sql.Use(name, arg->type);
  });
}

/// Whether a sum or its squares could overflow, which depends on the order of the additions.
std::string OverflowSql(const std::string& value, const Type& type) {
  if (type.is_floating())
    return Concat("count_if(abs(", value, ") BETWEEN 1e100D AND 1.7976931348623157e308D) > 0");
  return Concat("count(", value, ") > 0 AND try_sum(", value, ") IS NULL");
}

std::string AnySql(const std::set<std::string>& conditions) {
  return conditions.empty() ? "false" : Join({conditions.begin(), conditions.end()}, " OR ");
}

}  // namespace

std::optional<SparkQuery> SparkQuery::Of(const ScanPlan& plan) {
  SparkQuery query(plan);
  SparkSql sql;
  std::set<std::string> exceptions;
  const auto column = [&](const std::string& text) {
    return Concat("a", std::to_string(PositionOf(query.columns_, text)));
  };
  bool reads_values = false;
  for (const Measure& measure : plan.measures()) {
    if (!UseMeasure(sql, measure)) return std::nullopt;
    // Every aggregate skips nulls, so a null can stand for a row that is left out.
    const Expr* guard = measure.filter != nullptr ? measure.filter : measure.guard;
    const std::optional<std::string> condition = guard != nullptr ? sql.Of(guard) : "";
    std::vector<std::string> args;
    for (size_t i = 0; i < std::max<size_t>(measure.args.size(), 1); ++i) {
      std::optional<std::string> arg = measure.args.empty() ? "true" : sql.Of(measure.args[i]);
      if (!arg || !condition) return std::nullopt;
      if (guard != nullptr) arg = Concat("IF(", *condition, ", ", *arg, ", NULL)");
      reads_values |= *arg != "true";
      args.push_back(column(*arg));
    }
    if (measure.name == kSummaryMeasure)
      exceptions.insert(OverflowSql(args[0], measure.args[0]->type));
    std::vector<size_t>& positions = query.positions_.emplace_back();
    for (const std::string& aggregate : measure.aggregator()->SparkAggregates(args)) {
      positions.push_back(PositionOf(query.aggregates_, aggregate));
    }
    if (positions.empty()) return std::nullopt;
  }
  // No source takes bit_or. Without it Spark may hand the query to a database, with its own rules.
  if (reads_values) {
    exceptions.insert(Concat("bit_or(IF(", column(AnySql(sql.exceptions())), ", 1, 0)) <=> 1"));
  }
  query.aggregates_.push_back(AnySql(exceptions));
  query.cases_ = sql.cases();
  for (size_t i = 0; i < query.columns_.size(); ++i)
    query.columns_[i] += Concat(" AS a", std::to_string(i));
  return query;
}

Partial SparkQuery::Load(const arrow::RecordBatch& results) const {
  if (results.num_rows() != 1 || std::cmp_not_equal(results.num_columns(), aggregates_.size())) {
    throw Error(ErrorKind::kInternal, "Spark's result does not fit its query");
  }
  std::vector<Scalar> values;
  for (const ArrayPtr& column : results.column_data()) {
    const Type type = TypeFromArrow(*column->type);
    values.push_back(ScalarAt(*DecodeFlat(column, type), type, 0));
  }
  Partial partial(*plan_);
  partial.rows = std::get<int64_t>(values[0]);
  for (size_t measure = 0; measure < positions_.size(); ++measure) {
    std::vector<Scalar> own;
    for (const size_t position : positions_[measure]) own.push_back(values[position]);
    partial.slots[measure].buffer->LoadSparkResults(own);
  }
  return partial;
}

}  // namespace parshall
