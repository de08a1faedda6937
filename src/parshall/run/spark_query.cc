#include "parshall/run/spark_query.h"

#include <arrow/array/data.h>
#include <arrow/record_batch.h>

#include <algorithm>

#include "parshall/base/error.h"
#include "parshall/base/strings.h"
#include "parshall/expr/arrow_vector.h"
#include "parshall/expr/spark_sql.h"

namespace parshall {
namespace {

size_t PositionOf(std::vector<std::string>& texts, const std::string& text) {
  const size_t position = std::ranges::find(texts, text) - texts.begin();
  if (position == texts.size()) texts.push_back(text);
  return position;
}

}  // namespace

std::optional<SparkQuery> SparkQuery::Of(const ScanPlan& plan) {
  SparkQuery query(plan);
  for (const Measure& measure : plan.measures()) {
    // Every aggregate skips nulls, so a null can stand for a row that is left out.
    const Expr* guard = measure.filter != nullptr ? measure.filter : measure.guard;
    const std::optional<std::string> condition = guard != nullptr ? ToSparkSql(guard) : "";
    std::vector<std::string> args;
    for (size_t i = 0; i < std::max<size_t>(measure.args.size(), 1); ++i) {
      std::optional<std::string> arg = measure.args.empty() ? "true" : ToSparkSql(measure.args[i]);
      if (!arg || !condition) return std::nullopt;
      if (guard != nullptr) arg = Concat("IF(", *condition, ", ", *arg, ", NULL)");
      args.push_back(Concat("a", std::to_string(PositionOf(query.columns_, *arg))));
    }
    std::vector<size_t>& positions = query.positions_.emplace_back();
    for (const std::string& aggregate : measure.aggregator()->SparkAggregates(args)) {
      positions.push_back(PositionOf(query.aggregates_, aggregate));
    }
    if (positions.empty()) return std::nullopt;
  }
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
