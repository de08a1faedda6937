#include "parshall/run/job_ledger.h"

#include <gtest/gtest.h>

#include <map>
#include <utility>
#include <vector>

namespace parshall::testing {
namespace {

/// Wants partitions 1 to 4, 5 and 8, and notes the rows of each.
class SomeUnits final : public UnitTotals {
 public:
  const std::vector<Wanted>& wanted() const override { return wanted_; }
  void Record(size_t unit, Partial partial) override { rows[unit] += partial.rows; }
  Partial Finish() override { return Partial(plan); }

  const ScanPlan plan{0};
  std::map<size_t, int64_t> rows;

 private:
  std::vector<Wanted> wanted_ = {{{1, 4}}, {{5, 1}}, {{8, 1}}};
};

class JobLedgerTest : public ::testing::Test {
 protected:
  void Record(int64_t task) {
    Partial partial(units.plan);
    partial.rows = ledger.assignments()[task].unit.partitions;
    ledger.Record(task, std::move(partial));
  }

  SomeUnits units;
  JobLedger ledger{units.plan, &units, {{0, 3}, {3, 3}, {6, 2}, {8, 2}}};
};

TEST_F(JobLedgerTest, TasksLieWithinOneCutAndOneWantedUnit) {
  std::vector<std::pair<int64_t, int64_t>> ranges;
  for (const auto& task : ledger.assignments()) {
    ranges.emplace_back(task.unit.first_partition, task.unit.partitions);
  }
  EXPECT_EQ(ranges, (decltype(ranges){{1, 2}, {3, 2}, {5, 1}, {8, 1}}));
  EXPECT_EQ(ledger.cuts_used(), 3);
  for (const int64_t task : {3, 1, 2, 0}) Record(task);
  std::move(ledger).Finish();
  EXPECT_EQ(units.rows, (decltype(units.rows){{0, 4}, {1, 1}, {2, 1}}));
}

TEST_F(JobLedgerTest, AMissingTaskIsAnError) {
  for (const int64_t task : {0, 2, 3}) Record(task);
  EXPECT_THROW(std::move(ledger).Finish(), Error);
}

}  // namespace
}  // namespace parshall::testing
