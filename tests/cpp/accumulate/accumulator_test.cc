#include <gtest/gtest.h>

#include <algorithm>
#include <atomic>
#include <random>
#include <set>
#include <thread>

#include "frame_support.h"
#include "parshall/accumulate/deltas.h"
#include "parshall/run/ledger.h"

namespace parshall::testing {
namespace {

using Keyed = PartitionKeyedAccumulator<int64_t>;
using Keys = std::set<int64_t>;

Keys Union(Keys a, Keys b) {
  a.merge(b);
  return a;
}

TEST(PartitionKeyedTest, TheLastWriteWins) {
  const Keyed counts;
  EXPECT_TRUE(counts.is_zero());
  counts.Add(0, 5);
  counts.Add(1, 0);
  counts.Add(0, 7);
  const Keyed other = counts.Copy();
  other.Add(1, 1);
  other.Add(2, 2);
  EXPECT_EQ(counts.value(), (Keyed::Map{{0, 7}, {1, 0}}));
  counts.Merge(other);
  counts.Merge(counts);
  EXPECT_EQ(counts.FoldValues(int64_t{100}, std::plus()), 110);
  EXPECT_TRUE(counts.CopyAndReset().is_zero());
  EXPECT_EQ(counts.accumulated_num_partitions(), 3);
  counts.Reset();
  EXPECT_TRUE(counts.is_zero());
}

TEST(PartitionKeyedTest, NullsAreRefused) {
  EXPECT_THROW(PartitionKeyedAccumulator<const char*>().Add(0, nullptr), Error);
  EXPECT_THROW(PartitionKeyedAccumulator<std::shared_ptr<int>>().Add(0, nullptr), Error);
  EXPECT_THROW(PartitionKeyedAccumulator<std::optional<int>>().Add(0, std::nullopt), Error);
}

TEST(PartitionKeyedTest, ThreadsAddMergeAndReadAtOnce) {
  const std::array<Keyed, 2> pair;
  {
    std::vector<std::jthread> threads;
    threads.reserve(4);
    for (int thread = 0; thread < 4; ++thread) {
      threads.emplace_back([&, thread] {
        for (int64_t partition = thread; partition < 200; partition += 4) {
          pair[thread % 2].Add(partition, partition);
          pair[thread % 2].Merge(pair[1 - thread % 2]);
          for (const auto& [key, value] : pair[0].value()) EXPECT_EQ(key, value);
        }
      });
    }
  }
  pair[0].Merge(pair[1]);
  EXPECT_EQ(pair[0].FoldValues(int64_t{0}, std::plus()), 199 * 100);
}

TEST(AccumulatorTest, ValuesAddUpAcrossActionsFromAZeroThatCountsOnce) {
  const Session session;
  const auto rows = session.Accumulator<int64_t>("rows", 100);
  const auto keys = session.Accumulator<Keys>("keys", {}, Union);
  session.Register("see", [rows, keys](int64_t key) {
    rows.Add();
    keys.Add({key});
    return key;
  });
  const Frame frame = Range(session, 50, 3, 7).WithColumn("unused", "see(k)");
  EXPECT_NE(frame.Explain().find("Observe delta of 'rows', delta of 'keys'"), std::string::npos);
  frame.Count();
  frame.Limit(4).ToTable();
  EXPECT_EQ(rows.value(), 154);
  EXPECT_EQ(rows.last(), 104);
  EXPECT_EQ(keys.value(), (Keys{0, 1, 2}));
  rows.Reset();
  rows.Add(2);
  EXPECT_EQ(rows.value(), 102);
}

TEST(AccumulatorTest, ASumThatOverflowsFailsItsActionAndAddsNothingToAny) {
  const Session session;
  const auto rows = session.Accumulator<int64_t>("rows");
  const auto large = session.Accumulator<int64_t>("large", INT64_MAX - 3);
  session.Register("see", [&](int64_t id) { return rows.Add(), large.Add(), id; });
  EXPECT_THROW(Range(session, 4, 1, 2).Select({"see(id)"}).Count(), Error);
  EXPECT_EQ(rows.value(), 0);
  EXPECT_EQ(large.value(), INT64_MAX - 3);
}

TEST(AccumulatorTest, MisuseIsAnError) {
  const Session session;
  const auto ours = session.Accumulator<int64_t>("same name");
  const auto theirs = Session().Accumulator<int64_t>("same name");
  session.Register("reads", [ours](int64_t) { return ours.value(); });
  session.Register("foreign", [&theirs](int64_t id) { return theirs.Add(), id; });
  for (const char* call : {"reads(id)", "foreign(id)"}) {
    EXPECT_THROW(Range(session, 4, 1, 2).Select({call}).Count(), UserError) << call;
  }
  EXPECT_EQ(ours.value() + theirs.value(), 0);
}

TEST(AccumulatorTest, ConcurrentActionsStayExact) {
  const Session session({.threads = 2});
  const auto rows = session.Accumulator<int64_t>("rows");
  session.Register("see", [rows](int64_t id) { return rows.Add(), id; });
  const Frame frame = Range(session, 1000, 10, 5).GroupBy({"see(k)"}).Agg({"count(DISTINCT id)"});
  {
    std::vector<std::jthread> threads(4);
    for (std::jthread& thread : threads) {
      thread = std::jthread([&] {
        for (int action = 0; action < 10; ++action) {
          EXPECT_EQ(frame.ToTable()->num_rows(), 10);
          EXPECT_EQ(rows.value() % 1000, 0);
        }
      });
    }
  }
  EXPECT_EQ(rows.value(), 40'000);
}

/// Each seed fails UDFs in mid-batch, before and after a grouping, as often as may be retried.
TEST(FaultScheduleTest, RetriedActionsEqualACleanRun) {
  constexpr int64_t kRows = 120;
  int64_t faults = 0;
  for (uint64_t seed = 0; seed < 1000; ++seed) {
    std::mt19937_64 random(seed);
    const auto partitions = static_cast<int64_t>(1 + random() % 5);
    const Session session({.threads = static_cast<int>(1 + random() % 3),
                           .memory_limit = seed % 4 == 0 ? 1 : 0,
                           .max_attempts = 5});
    std::array<std::atomic<int>, kRows + 3> planned{};
    const auto count = static_cast<int>(random() % 5);
    for (int i = 0; i < count; ++i)
      ++planned[random() % 3 == 0 ? kRows + random() % 3 : random() % kRows];
    const auto total = session.Accumulator<int64_t>("total");
    const Keyed last_ids;
    session.Register("flaky", [&](int64_t id) {
      total.Add(id);
      if (id < kRows) last_ids.Add(PartitionId(), id);
      if (planned[id]-- > 0) throw std::runtime_error("injected");
      return id;
    });
    const Frame frame = Range(session, kRows, 3, partitions)
                            .GroupBy({"k"})
                            .Agg({"sum(flaky(id)) AS total"})
                            .Select({"flaky(k + 120)", "total"});

    ASSERT_EQ(SortedRows(frame), (std::vector<std::string>{"120 2340", "121 2380", "122 2420"}))
        << seed;
    ASSERT_EQ(total.value(), 122 * 123 / 2) << seed;
    Keyed::Map expected;
    for (int64_t i = 0; i < partitions; ++i) expected[i] = kRows * (i + 1) / partitions - 1;
    ASSERT_EQ(last_ids.value(), expected) << seed;
    ASSERT_TRUE(std::ranges::all_of(planned, [](const auto& left) { return left < 0; })) << seed;
    faults += count;
  }
  EXPECT_GT(faults, 1500);
}

/// What a cluster does to reports: they come twice, late and out of order. Each attempt adds a
/// different amount, so that the test sees which one was kept.
TEST(FaultScheduleTest, TheLedgerKeepsEachPartitionsLatestCompleteAttempt) {
  int64_t stale_reports = 0;
  for (uint64_t seed = 0; seed < 1000; ++seed) {
    std::mt19937_64 random(seed);
    const Session session;
    const auto total = session.Accumulator<int64_t>("total");
    const auto partitions = static_cast<int64_t>(1 + random() % 8);
    const auto amount = [](int64_t partition, int64_t attempt) {
      return (attempt + 1) << (4 * partition);
    };
    std::vector<std::pair<int64_t, int64_t>> reports;
    int64_t expected = 0;
    for (int64_t partition = 0; partition < partitions; ++partition) {
      const auto latest = static_cast<int64_t>(random() % 4);
      expected += amount(partition, latest);
      for (int64_t attempt = 0; attempt <= latest; ++attempt) {
        // An attempt that failed reports nothing.
        reports.insert(reports.end(), random() % 3 + (attempt == latest ? 1 : 0),
                       {partition, attempt});
      }
    }
    std::ranges::shuffle(reports, random);

    Ledger ledger(internal::Deltas(session.id()), partitions);
    std::map<int64_t, int64_t> highest;
    for (const auto& [partition, attempt] : reports) {
      internal::Deltas deltas(session.id());
      {
        const internal::TaskScope scope(partition, &deltas);
        total.Add(amount(partition, attempt));
      }
      stale_reports += attempt < highest[partition] ? 1 : 0;
      highest[partition] = std::max(highest[partition], attempt);
      ledger.Record(partition, attempt, std::move(deltas));
    }
    ASSERT_EQ(total.value(), 0);
    std::move(ledger).Finish().Publish([] {});
    ASSERT_EQ(total.value(), expected) << seed;
  }
  EXPECT_GT(stale_reports, 1000);
}

}  // namespace
}  // namespace parshall::testing
