#include "parshall/aggregate/functions/registry.h"

#include <map>

#include "parshall/base/strings.h"
#include "parshall/expr/registry.h"

namespace parshall {
namespace {

struct Function {
  int fewest;
  int most;
  AggregateCall (*bind)(ExprPool&, const std::string&, const Exprs&);
};

const std::map<std::string, Function>& Functions() {
  static const std::map<std::string, Function> kFunctions = {
      {"count", {0, kAnyNumber, BindCount}},
      {"count_if", {1, 1, BindCount}},
      {"min", {1, 1, BindExtreme}},
      {"max", {1, 1, BindExtreme}},
      {"sum", {1, 1, BindSummary}},
      {"avg", {1, 1, BindSummary}},
      {"mean", {1, 1, BindSummary}},
      {"variance", {1, 1, BindSummary}},
      {"var_samp", {1, 1, BindSummary}},
      {"var_pop", {1, 1, BindSummary}},
      {"stddev", {1, 1, BindSummary}},
      {"stddev_samp", {1, 1, BindSummary}},
      {"stddev_pop", {1, 1, BindSummary}},
      {"corr", {2, 2, BindCorrelation}},
      {"skewness", {1, 1, BindShape}},
      {"kurtosis", {1, 1, BindShape}},
      {"median", {1, 1, BindOrderStatistic}},
      {"percentile", {2, 2, BindOrderStatistic}},
      {"mode", {1, 1, BindOrderStatistic}},
      {"approx_count_distinct", {1, 2, BindDistinctSketch}},
      {"approx_percentile", {2, 3, BindQuantileSketch}},
      {"percentile_approx", {2, 3, BindQuantileSketch}}};
  return kFunctions;
}

}  // namespace

std::vector<std::string> AggregateNames() {
  std::vector<std::string> names;
  for (const auto& entry : Functions()) names.push_back(entry.first);
  return names;
}

AggregateCall BindAggregate(ExprPool& pool, const std::string& name, const Exprs& args,
                            const Expr* filter, bool grouped) {
  const Function& function = Functions().at(name);
  CheckArity(name, args.size(), function.fewest, function.most);
  const auto bind = grouped && function.bind == BindSummary ? BindGroupedSummary : function.bind;
  AggregateCall call = bind(pool, name, args);
  Measure& measure = call.measure;
  measure.filter = filter;
  if (filter == nullptr && measure.args.size() == 1) {
    const Expr* arg = measure.args[0];
    measure.footer_column = (arg->op == Op::kDecode ? arg->args[0] : arg)->input;
  }
  return call;
}

double ConstantNumber(const Expr* value, const std::string& what, double least, double most) {
  const std::optional<double> number =
      value->literal ? ToDouble(ToValue(*value->literal, value->type)) : std::nullopt;
  if (!number || !(*number >= least && *number <= most)) {
    TypeError(
        Concat(what, " must be a constant from ", FormatDouble(least), " to ", FormatDouble(most)));
  }
  return *number;
}

}  // namespace parshall
