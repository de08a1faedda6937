#include <functional>

#include "parshall/base/strings.h"
#include "parshall/check/catalogue.h"
#include "parshall/check/kinds/builtin.h"
#include "parshall/check/kinds/limits.h"
#include "parshall/expr/registry.h"

namespace parshall {
namespace {

constexpr const char* kRowCountLabel = "the row count";

/// One figure, held against bounds.
class FigureCheck final : public TypedObservableCheck {
 public:
  using Figure = std::function<const Expr*(Binder&, const Aggregates&)>;

  FigureCheck(const std::string& name, CheckOptions options, std::string label, Limits limits,
              Figure figure)
      : TypedObservableCheck(name, std::move(options)),
        label_(std::move(label)),
        limits_(std::move(limits)),
        figure_(std::move(figure)) {}

  std::map<std::string, std::string> Aggregations() const override { return {{kName, label_}}; }

  std::map<std::string, const Expr*> Bind(Binder& binder,
                                          const Aggregates& aggregates) const override {
    return {{kName, figure_(binder, aggregates)}};
  }

  Verdict Judge(const std::map<std::string, Value>& values) const override {
    const Value& value = values.at(kName);
    if (value == Value() && options().allow_empty)
      return {.passed = true, .message = label_ + " has no value"};
    const std::optional<std::string> violation = limits_.Violation(value);
    return {.passed = !violation,
            .value = value,
            .message = Concat(label_, " is ", ToString(value), ", ",
                              violation.value_or("which is " + limits_.Describe()))};
  }

  double Badness(const Value& value) const override { return limits_.Distance(value); }
  bool NeedsValue() const override { return true; }

  bool DemandsNoRows() const override {
    const bool counts_rows = label_ == kRowCountLabel || EqualsIgnoreCase(label_, "count(*)");
    return counts_rows && options().where.empty() && options().by.empty() &&
           limits_.kind == Kind::kDecimal && !limits_.Violation(int64_t{0}) &&
           limits_.Violation(int64_t{1});
  }

 private:
  static constexpr const char* kName = "value";

  std::string label_;
  Limits limits_;
  Figure figure_;
};

CheckPtr Make(const std::string& name, const std::string& subject, const std::string& label,
              const Limits& limits, CheckOptions options, FigureCheck::Figure figure) {
  options.id = IdOf(name, subject, limits.Key(), options);
  return std::make_shared<FigureCheck>(name, std::move(options), label, limits, std::move(figure));
}

const Expr* AllRows(Binder& /*binder*/, const Aggregates& aggregates) {
  return aggregates.bind({.name = "count"});
}

CheckPtr Ratio(bool of_all_rows, const Columns& columns, const Bounds& bounds,
               CheckOptions options) {
  if (columns.empty()) TypeError("it needs a column");
  return Make(
      of_all_rows ? "unique_ratio" : "distinct_ratio", Join(columns, ","),
      Concat(of_all_rows ? "the unique" : "the distinct", " ratio of ", Join(columns, ", ")),
      Limits::OfShares(bounds), std::move(options),
      [=](Binder& binder, const Aggregates& aggregates) {
        Exprs key;
        for (const std::string& column : columns) key.push_back(binder.BindColumn(column));
        const Expr* distinct = aggregates.bind({.name = "count", .args = key, .distinct = true});
        const Expr* rows = aggregates.bind({.name = "count", .args = of_all_rows ? Exprs() : key});
        return Apply(binder.pool(), "try_divide", {distinct, rows});
      });
}

}  // namespace

CheckPtr RowCount(const Bounds& bounds, CheckOptions options) {
  return Make("row_count", "", kRowCountLabel, Limits::OfNumbers(bounds), std::move(options),
              AllRows);
}

CheckPtr Completeness(const std::string& column, const Bounds& bounds, CheckOptions options) {
  const Limits limits = Limits::OfShares(bounds);
  return Make("completeness", column, "the completeness of " + column, limits, std::move(options),
              [column](Binder& binder, const Aggregates& aggregates) {
                const Expr* present =
                    aggregates.bind({.name = "count", .args = {binder.BindColumn(column)}});
                return Apply(binder.pool(), "try_divide", {present, AllRows(binder, aggregates)});
              });
}

CheckPtr DistinctRatio(const Columns& columns, const Bounds& bounds, CheckOptions options) {
  return Ratio(false, columns, bounds, std::move(options));
}

CheckPtr UniqueRatio(const Columns& columns, const Bounds& bounds, CheckOptions options) {
  return Ratio(true, columns, bounds, std::move(options));
}

CheckPtr Metric(const std::string& expr, const Bounds& bounds, CheckOptions options) {
  return Make("metric", expr, expr, Limits(bounds), std::move(options),
              [expr](Binder& binder, const Aggregates& aggregates) {
                return binder.Bind(expr, aggregates);
              });
}

}  // namespace parshall
