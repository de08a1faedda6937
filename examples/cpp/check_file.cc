// Checks birdstrikes.csv with built-in checks and one of its own, without Python.

#include <parshall/parshall.h>

#include <iostream>
#include <map>
#include <memory>
#include <string>

namespace {

/// No single row may make up more than a tenth of a column's total.
class NoOutlier final : public parshall::ObservableCheck {
 public:
  explicit NoOutlier(std::string column)
      : ObservableCheck("no_outlier"), column_(std::move(column)) {}

  std::map<std::string, std::string> Aggregations() const override {
    return {{"largest", "max(" + column_ + ")"}, {"total", "sum(" + column_ + ")"}};
  }

  parshall::Verdict Judge(const std::map<std::string, parshall::Value>& values) const override {
    const double share = parshall::ToDouble(values.at("largest")).value_or(0) /
                         parshall::ToDouble(values.at("total")).value_or(1);
    return {.passed = share <= 0.1, .value = share};
  }

 private:
  std::string column_;
};

}  // namespace

int main(int argc, char** argv) {
  try {
    parshall::Suite suite;
    suite.Add(parshall::RowCount({.min = 1}))
        .Add(parshall::Between({"Speed IAS in knots"}, {.min = 0, .max = 300}, {.tolerance = 0.01}))
        .Add(std::make_shared<NoOutlier>("`Cost Total $`"));
    const parshall::Report report =
        parshall::Run(suite, parshall::Data::FromFiles({argv + 1, argv + argc}));
    std::cout << report.ToJson() << "\n";
    if (report.status == parshall::Status::kError) return 2;
    return report.status == parshall::Status::kFailed ? 1 : 0;
  } catch (const std::exception& error) {
    std::cerr << error.what() << "\n";
    return 2;
  }
}
