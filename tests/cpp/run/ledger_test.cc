#include "parshall/run/ledger.h"

#include <arrow/type.h>
#include <gtest/gtest.h>

#include "parshall/run/task.h"
#include "support.h"

namespace parshall::testing {
namespace {

BatchPtr Numbers(const std::string& json) {
  return BatchFromJson({arrow::field("x", arrow::int64())}, json);
}

class LedgerTest : public ::testing::Test {
 protected:
  Value Sum(Ledger<Partial>& ledger) const { return calls.Finish(std::move(ledger).Finish())[0]; }
  Partial Of(int64_t partition) const { return calls.RunTask(source, partition); }

  MemorySource source{
      Numbers("[]"),
      {{Numbers("[[1]]")}, {Numbers("[[10]]"), Numbers("[[0]]")}, {Numbers("[[100]]")}}};
  Calls calls{source.schema(), {"sum(x)"}};
};

TEST_F(LedgerTest, APartitionThatIsReportedTwiceCountsOnce) {
  Ledger ledger(Partial(calls.plan()), 3);
  for (const int64_t partition : {2, 0, 2, 1, 0, 1}) {
    ledger.Record(partition, 0, Of(partition));
    ledger.Settle();
  }
  EXPECT_EQ(Sum(ledger), Value(int64_t{111}));
}

TEST_F(LedgerTest, TheLatestAttemptWinsInAnyOrder) {
  Ledger ledger(Partial(calls.plan()), 1);
  ledger.Record(0, 0, Of(0));
  ledger.Record(0, 2, Of(2));
  ledger.Record(0, 1, Of(1));
  EXPECT_EQ(Sum(ledger), Value(int64_t{100}));
}

TEST_F(LedgerTest, AMissingPartitionIsAnError) {
  Ledger ledger(Partial(calls.plan()), 3);
  ledger.Record(0, 0, Of(0));
  ledger.Record(2, 0, Of(2));
  EXPECT_THROW(ledger.Record(3, 0, Of(0)), Error);
  EXPECT_THROW(Sum(ledger), Error);
}

TEST_F(LedgerTest, ManyPartitionsBehindASlowOneAreAllCounted) {
  Ledger ledger(Partial(calls.plan()), 500);
  for (int64_t partition = 499; partition >= 0; --partition) {
    ledger.Record(partition, 0, Of(0));
    ledger.Settle();
  }
  EXPECT_EQ(Sum(ledger), Value(int64_t{500}));
}

TEST_F(LedgerTest, AnInterruptedTaskGivesNoPartial) {
  PartitionTask task(calls.plan(), source, 1);
  task.Work([](const Batch&) { return false; });
  EXPECT_EQ(source.cells_read, 1);
  EXPECT_THROW(task.Finish(), Error);
}

TEST_F(LedgerTest, DamagedBytesAndThoseOfAnotherPlanAreRefused) {
  const std::string bytes = Of(0).Serialize();
  for (size_t at = 0; at < bytes.size(); ++at) {
    std::string damaged = bytes;
    damaged[at] ^= 1;
    EXPECT_THROW(Partial::Deserialize(calls.plan(), damaged), Error);
    EXPECT_THROW(Partial::Deserialize(calls.plan(), bytes.substr(0, at)), Error);
  }
  EXPECT_THROW(Partial::Deserialize(Calls(source.schema(), {"sum(x + 1)"}).plan(), bytes), Error);
}

TEST_F(LedgerTest, AMeasuresErrorTravelsWithItsPartial) {
  const Calls dividing(source.schema(), {"sum(1 / x)", "sum(x)"});
  Partial total = dividing.RunTask(source, 0);
  total.Merge(Partial::Deserialize(dividing.plan(), dividing.RunTask(source, 1).Serialize()));
  ASSERT_TRUE(total.slots[0].error);
  EXPECT_STREQ(total.slots[0].error->what(), "row 2: division by zero in 1 / x, given 1.0 and 0.0");
  EXPECT_EQ(total.slots[0].error->without_values(), OnlyThePlace("row 2"));
  EXPECT_FALSE(total.slots[1].error);
}

}  // namespace
}  // namespace parshall::testing
