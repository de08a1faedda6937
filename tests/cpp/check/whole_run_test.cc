// The public API on several threads, which is also what ThreadSanitizer gets to see of it.

#include <arrow/table.h>
#include <gtest/gtest.h>

#include <fstream>

#include "parshall/parshall.h"
#include "scratch_folder.h"

namespace parshall {
namespace {

/// Two files of 30,000 rows. The last 1,000 ids of the first are also the first of the second.
class WholeRun : public testing::WithScratchFolder {
 protected:
  void SetUp() override {
    WithScratchFolder::SetUp();
    for (const int first : {0, 29'000}) {
      std::ofstream file(folder / (std::to_string(first) + ".csv"));
      file << "id,shop\n";
      for (int id = first; id < first + 30'000; ++id) file << id << ",s" << id % 4 << "\n";
    }
  }

  Data Both() const { return Data::FromFiles({folder / "*.csv"}); }
};

TEST_F(WholeRun, RowsAreSortedAndReconciledUnderAMemoryLimit) {
  Suite suite;
  suite.Add(SameRows({.ref = "first", .key = {"id"}}))
      .Add(Increasing({.column = "id", .order_by = {"id"}, .strict = true}))
      .Add(Increasing({.column = "id", .order_by = {"shop", "id"}}))
      .Add(NoGaps({.column = "id", .step = "1"}, {.by = {"shop"}}))
      .Add(Metric("median(id) + mode(id)", {.min = 0}));
  RunOptions options{.threads = 4, .memory_limit = 4 << 20};
  options.references.emplace("first", Data::FromFiles({folder / "0.csv"}));
  const Report report = parshall::Run(suite, Both(), options);
  ASSERT_EQ(report.status, Status::kFailed);
  EXPECT_EQ(report.checks[0].differences->only_here, 29'000);
  EXPECT_EQ(report.checks[0].differences->repeated_here, 2000);
  EXPECT_EQ(report.checks[1].rows->failed, 2000);
  EXPECT_EQ(report.checks[2].rows->failed, 3);
  EXPECT_EQ(report.checks[3].value, Value(int64_t{4} * 3 * (59'000 / 4 - 1)));
  EXPECT_EQ(report.checks[4].value, Value(29'499.5 + 29'000));
}

TEST_F(WholeRun, KeysAndGroupsUnderAMemoryLimit) {
  Suite suite;
  suite.Add(Unique({"id"}))
      .Add(ForeignKey({"id"}, "first"))
      .Add(RowCount({.max = 1}, {.by = {"id"}}));
  RunOptions options{.threads = 4, .memory_limit = 1 << 20};
  options.references.emplace("first", Data::FromFiles({folder / "0.csv"}));
  const Report report = parshall::Run(suite, Both(), options);
  ASSERT_EQ(report.status, Status::kFailed);
  EXPECT_EQ(report.checks[0].rows->failed, 2000);
  EXPECT_EQ(report.checks[1].rows->failed, 29'000);
  EXPECT_EQ(report.checks[2].groups->failed, 1000);
}

TEST_F(WholeRun, SplitsRowsByAParameterAndAKey) {
  Suite suite;
  suite.Bind("closed", std::string("s0")).Add(Satisfies("shop <> :closed")).Add(Unique({"id"}));
  const Parts parts = Split(suite, Both(), {.threads = 4});
  EXPECT_EQ(parts.failed->num_rows(), 15'000 + 1500);
  EXPECT_EQ(parts.passed->num_rows(), 43'500);
}

TEST_F(WholeRun, AStateSparesTheSecondRunItsScan) {
  Suite suite;
  suite.Add(Metric("max(id)", {.min = 0}));
  for (const int scans : {1, 0}) {
    const Report report =
        RunWithState(suite, Both(), {.directory = folder / "state"}, {.threads = 4});
    EXPECT_EQ(report.checks[0].value, Value(int64_t{58'999}));
    EXPECT_EQ(report.scans, scans);
  }
}

TEST_F(WholeRun, ProfilesAndJudgesAgainstThePast) {
  const Profile profile = ProfileOf(Both(), {.threads = 4});
  EXPECT_EQ(profile.columns[1].distinct, 4);
  Suite suite;
  suite.Add(Anomaly("count(*)", {.limit = 0.1}));
  for (const auto& [before, status] :
       {std::pair(59'000.0, Status::kPassed), std::pair(50'000.0, Status::kFailed)}) {
    const RunOptions options{
        .past = [rows = before](const std::string&) { return std::vector<PastValue>{{{}, rows}}; }};
    EXPECT_EQ(parshall::Run(suite, Both(), options).status, status);
  }
}

}  // namespace
}  // namespace parshall
