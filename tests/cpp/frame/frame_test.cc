#include <gtest/gtest.h>

#include <map>
#include <set>

#include "../../../examples/cpp/mean.h"
#include "frame_support.h"
#include "parshall/base/arrow_status.h"
#include "support.h"

namespace parshall::testing {
namespace {

using Lines = std::vector<std::string>;

/// Has a member of each kind that can be saved.
struct Census {
  struct Range {
    int32_t low = 0;
    std::string name;
  };
  struct Buffer {
    bool seen = false;
    std::optional<double> most;
    std::set<int64_t> ids;
    std::map<std::string, std::vector<int64_t>> by_digit;
    std::optional<std::string> longest;
    Range range;
  };

  static void Reduce(Buffer& buffer, std::optional<int64_t> id, std::string_view text) {
    Buffer one{.seen = true, .longest = std::string(text), .range = {1, "x"}};
    if (id) one.most = static_cast<double>(*id), one.ids = {*id};
    one.by_digit[std::string(text.substr(0, 1))] = {1};
    Merge(buffer, one);
  }
  static void Merge(Buffer& buffer, const Buffer& other) {
    buffer.seen |= other.seen;
    buffer.most = std::max(buffer.most, other.most);
    buffer.ids.insert(other.ids.begin(), other.ids.end());
    for (const auto& [digit, ones] : other.by_digit) {
      buffer.by_digit[digit].insert(buffer.by_digit[digit].end(), ones.begin(), ones.end());
    }
    buffer.longest = std::max(buffer.longest, other.longest);
    buffer.range = {buffer.range.low + other.range.low, buffer.range.name + other.range.name};
  }
  static std::string Finish(const Buffer& buffer) {
    size_t rows = 0;
    for (const auto& entry : buffer.by_digit) rows += entry.second.size();
    std::ostringstream text;
    text << buffer.seen << " " << buffer.most.value_or(-1) << " " << buffer.ids.size() << " "
         << rows << " " << buffer.longest.value_or("-") << " " << buffer.range.low << " "
         << buffer.range.name.size();
    return text.str();
  }
};

struct NoMerge {
  using Buffer = double;
  static void Reduce(Buffer&, double) {}
  static double Finish(const Buffer&) { return 0; }
};
struct NarrowArgument : Mean {
  static void Reduce(Buffer&, float) {}
};

static_assert(IncrementalAggregator<Mean> && IncrementalAggregator<Census>);
static_assert(!IncrementalAggregator<NoMerge> && !IncrementalAggregator<NarrowArgument>);

TEST(FrameTest, UsersAggregatorsEqualBuiltInsInEveryShape) {
  for (const int64_t memory_limit : {0, 20'000}) {
    for (const int64_t partitions : {1, 7}) {
      for (const int64_t keys : {1, 13, 3000}) {
        const Session session(
            {.threads = 3, .memory_limit = memory_limit, .max_attempts = partitions == 7 ? 2 : 1});
        session.Register("my_mean", Mean());
        session.Register("census", Census());
        const GroupedFrame groups = Range(session, 9000, keys, partitions).GroupBy({"k"});
        EXPECT_EQ(
            SortedRows(groups.Agg({"my_mean(id)", "my_mean(DISTINCT id % 5) FILTER (WHERE id > 9)",
                                   "census(nullif(id, 4), CAST(id AS string))"})),
            SortedRows(
                groups.Agg({"avg(id)", "avg(DISTINCT id % 5) FILTER (WHERE id > 9)",
                            "concat_ws(' ', 1, max(nullif(id, 4)), count(nullif(id, 4)), count(*), "
                            "max(CAST(id AS string)), count(*), count(*))"})));
      }
    }
  }
}

TEST(FrameTest, NoRowsGiveTheFinishOfZeroOrNoGroups) {
  const Session session;
  session.Register("census", Census());
  const Frame none = Range(session, 10, 2, 3).Filter("id < 0");
  EXPECT_EQ(SortedRows(none.Agg({"census(id, 'a')", "count(*)"})), Lines{"0 -1 0 0 - 0 0 0"});
  EXPECT_EQ(SortedRows(none.GroupBy({"k"}).Agg({"census(id, 'a')"})), Lines{});
}

TEST(FrameTest, AnAggregatorServesSqlAndSuites) {
  const Session session;
  session.Register("My_Mean", Mean());
  const Frame frame = Range(session, 6, 2, 2);
  session.CreateOrReplaceTempView("t", frame);
  EXPECT_EQ(SortedRows(session.Sql("SELECT k, my_mean(id) FROM t GROUP BY k")),
            (Lines{"0 2", "1 3"}));

  Suite suite;
  suite.Register("my_mean", Mean()).Add(Metric("my_mean(id) * 2", {.max = 4}));
  const Report report = parshall::Run(suite, frame.ToData());
  EXPECT_EQ(report.status, Status::kFailed);
  EXPECT_EQ(report.checks[0].value, Value(5.0));
}

TEST(FrameTest, LambdasTakeAndGiveEveryType) {
  const Session session;
  session.Register("odd", [](int64_t id) { return id % 2 == 1; });
  session.Register("tag", [](const std::string& text, std::optional<bool> flag) {
    return text + (!flag ? "?" : *flag ? "+" : "-");
  });
  session.Register("next", [](Date day) { return Date{day.days_since_epoch + 1}; });
  session.Register("micros", [](Timestamp time) { return time.micros_since_epoch; });
  const Frame frame = Range(session, 3, 3, 1)
                          .Select({"tag(id, odd(nullif(id, 2)))", "next(DATE '2024-02-28')",
                                   "micros(CAST(id AS timestamp))"});
  EXPECT_EQ(SortedRows(frame),
            (Lines{"0- 2024-02-29 0", "1+ 2024-02-29 1000000", "2? 2024-02-29 2000000"}));
  EXPECT_THROW(Range(session, 3, 3, 1).Select({"odd(id / 2)"}), Error);
}

TEST(FrameTest, AUsersExceptionSaysWhereAndKeepsItsCause) {
  const Session session;
  session.Register("boom", [](int64_t) -> int64_t { throw std::out_of_range("too far"); });
  try {
    Range(session, 3, 3, 1).Select({"boom(id)"}).Count();
    FAIL();
  } catch (const UserError& error) {
    EXPECT_STREQ(error.what(), "in the UDF boom: too far");
    EXPECT_THROW(std::rethrow_exception(error.cause()), std::out_of_range);
  }
}

TEST(FrameTest, FunctionsOfPartitionsAndGroups) {
  const Session session;
  const Frame frame = Range(session, 10, 3, 4);
  const auto first_batch_only = [](const NextBatch& input) -> NextBatch {
    return [batch = input()->Slice(0, 1)]() mutable { return std::exchange(batch, nullptr); };
  };
  EXPECT_EQ(SortedRows(frame.MapInArrow(first_batch_only, frame.schema())),
            (Lines{"0 0", "2 2", "5 2", "7 1"}));
  const auto key_if_large = [](const BatchPtr& keys, const BatchPtr& rows) {
    return rows->num_rows() > 3 ? keys : nullptr;
  };
  EXPECT_EQ(
      SortedRows(frame.GroupBy({"k"}).ApplyInArrow(key_if_large, frame.Select({"k"}).schema())),
      Lines{"0"});
}

TEST(FrameTest, AStreamMayBeDroppedHalfRead) {
  const Session session({.threads = 3});
  const auto seen = session.Accumulator<int64_t>("seen");
  session.Register("see", [seen](int64_t id) { return seen.Add(), id; });
  auto stream = Range(session, 1000, 1, 200).Select({"see(id)"}).ToStream();
  EXPECT_EQ(Unwrap(stream->Next())->num_rows(), 5);
  stream = nullptr;
  EXPECT_EQ(seen.value(), 0);
}

}  // namespace
}  // namespace parshall::testing
