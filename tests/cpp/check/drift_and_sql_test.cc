#include <arrow/record_batch.h>
#include <arrow/type.h>
#include <gtest/gtest.h>

#include "parshall/parshall.h"
#include "support.h"

namespace parshall::testing {
namespace {

Data ColumnOfX(const std::string& rows) {
  return DataOf(BatchFromJson({arrow::field("x", arrow::int64())}, rows));
}

/// Takes the query for the name of a column, and gives that column.
class ColumnEngine final : public SqlEngine {
 public:
  BatchPtr Run(const SqlQuery& query, SqlTables& tables) const override {
    return tables.Select("data", {query.text})()->Next().ValueOrDie();
  }
};

TEST(DriftCheck, TakesATableOrItsProfile) {
  const Data before = ColumnOfX("[[1], [2], [3], [4]]");
  const RunOptions options{.references = {{"table", before}},
                           .profiles = {{"profile", ProfileOf(before).ToJson()}}};
  for (const std::string ref : {"table", "profile"}) {
    const CheckResult result =
        RunAlone(*Drift("x", ref, {.max = 0.1}), ColumnOfX("[[2], [3], [4], [5]]"), options);
    EXPECT_EQ(result.status, Status::kFailed) << result.message;
    EXPECT_EQ(result.value, Value(0.25));
  }
}

TEST(SqlCheck, RunsOnTheProgramsOwnEngine) {
  const CheckPtr check = Sql("x", {.min = int64_t{5}}, {.where = "x > 1"});
  const Data data = ColumnOfX("[[1], [7]]");
  EXPECT_EQ(RunAlone(*check, data).status, Status::kError);
  const CheckResult result = RunAlone(*check, data, {.sql = std::make_shared<ColumnEngine>()});
  EXPECT_EQ(result.status, Status::kPassed) << result.message;
  EXPECT_EQ(result.value, Value(int64_t{7}));
}

}  // namespace
}  // namespace parshall::testing
