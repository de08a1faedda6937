#include <arrow/record_batch.h>
#include <arrow/table.h>
#include <gtest/gtest.h>

#include "parshall/base/arrow_status.h"
#include "parshall/check/plan/prepared_run.h"
#include "parshall/parshall.h"
#include "parshall/run/scan.h"
#include "support.h"

namespace parshall::testing {
namespace {

BatchPtr Rows() {
  return BatchFromJson({arrow::field("x", arrow::int64()), arrow::field("unused", arrow::utf8())},
                       R"([[1, "a"], [null, "b"], [-3, "c"], [8, "d"]])");
}

class Positive final : public RowCheck {
 public:
  explicit Positive(CheckOptions options = {}) : RowCheck("positive", std::move(options)) {}
  std::string Predicate() const override { return "x > 0"; }
};

class Shows final : public ObservableCheck {
 public:
  explicit Shows(std::string expr) : ObservableCheck("shows"), expr_(std::move(expr)) {}
  std::map<std::string, std::string> Aggregations() const override {
    return {{"same name", expr_}};
  }
  Verdict Judge(const std::map<std::string, Value>& values) const override {
    return {.passed = true, .value = values.at("same name")};
  }

 private:
  std::string expr_;
};

class CountsRows final : public ClassicCheck {
 public:
  explicit CountsRows(CheckOptions options = {})
      : ClassicCheck("counts_rows", std::move(options)) {}
  Verdict Evaluate(const OpenStream& open) const override {
    return {.passed = true, .value = Unwrap(open()->ToTable())->num_rows()};
  }
};

std::shared_ptr<MemorySource> TwoPartitions() {
  return std::make_shared<MemorySource>(Rows(),
                                        std::vector<std::vector<BatchPtr>>{{Rows()}, {Rows()}});
}

Report RunOver(const Suite& suite, std::shared_ptr<const Source> source,
               const RunOptions& options) {
  PreparedRun run(suite, std::move(source), options);
  return Run(run, ThreadExecutor(options));
}

TEST(Runner, AnyNumberOfChecksReadsTheNeededColumnsOnce) {
  Suite suite;
  for (int64_t i = 0; i < 100; ++i) {
    suite.Add(Between({"x"}, {.min = i})).Add(Metric("sum(x)", {.min = i}));
  }
  const auto source = TwoPartitions();
  const Report report = RunOver(suite, source, {.threads = 3});
  EXPECT_EQ(report.scans, 1);
  EXPECT_EQ(report.rows, 8);
  EXPECT_EQ(source->opens, 2);
  EXPECT_EQ(source->cells_read, 8);
}

TEST(Runner, EqualAggregatesAreComputedOnce) {
  Suite suite;
  for (const char* expr :
       {"avg(x + 1)", "AVG( `X`+1 )", "sum(x + 1) / stddev(x + 1)", "avg(x + 2)"}) {
    suite.Add(std::make_shared<Shows>(expr));
  }
  EXPECT_EQ(PreparedRun(suite, TwoPartitions(), RunOptions()).planner.scan().measures().size(), 2);
}

TEST(Runner, ClassicChecksScanAgainAndResultsKeepTheSuitesOrder) {
  Suite suite;
  suite.Add(std::make_shared<CountsRows>())
      .Add(std::make_shared<Shows>("min(x)"))
      .Add(std::make_shared<Positive>(CheckOptions{.severity = Severity::kWarning}))
      .Add(std::make_shared<Shows>("max(x)"));
  const auto source = TwoPartitions();
  const Report report = RunOver(suite, source, {});
  EXPECT_EQ(report.scans, 2);
  EXPECT_EQ(source->opens, 4);
  EXPECT_EQ(report.status, Status::kWarned);
  EXPECT_EQ(report.checks[0].value, Value(int64_t{8}));
  EXPECT_EQ(report.checks[1].value, Value(int64_t{-3}));
  EXPECT_EQ(report.checks[2].rows.value_or(RowCounts()).failed, 2);
  EXPECT_EQ(report.checks[3].value, Value(int64_t{8}));
}

TEST(Runner, ACheckRunsAlone) {
  EXPECT_EQ(RunAlone(Shows("avg(x)"), DataOf(Rows())).value, Value(2.0));
  const CheckResult result = RunAlone(Positive({.fail_nulls = true}), DataOf(Rows()));
  ASSERT_EQ(result.samples.size(), 2);
  EXPECT_EQ(result.samples[1].place, "row 3");
  EXPECT_EQ(result.samples[1].values, "-3");
}

TEST(Runner, OptionsThatDoNotApplyAreRefused) {
  EXPECT_THROW(Suite().Add(RowCount({.min = 1}, {.tolerance = 0.5})), Error);
  EXPECT_THROW(Suite().Add(std::make_shared<CountsRows>(CheckOptions{.where = "x > 0"})), Error);
}

class Endless final : public arrow::RecordBatchReader {
 public:
  std::shared_ptr<arrow::Schema> schema() const override { return rows_->schema(); }
  arrow::Status ReadNext(BatchPtr* batch) override {
    *batch = rows_;
    return arrow::Status::OK();
  }

 private:
  BatchPtr rows_ = Rows();
};

TEST(Runner, ThrowingFromProgressCancelsTheRun) {
  struct Cancelled : std::exception {};
  const auto cancel = [](const Progress& progress) {
    if (progress.rows > 0) throw Cancelled();
  };
  EXPECT_THROW(
      RunAlone(Positive(), Data::FromStream(std::make_shared<Endless>()), {.on_progress = cancel}),
      Cancelled);
}

}  // namespace
}  // namespace parshall::testing
