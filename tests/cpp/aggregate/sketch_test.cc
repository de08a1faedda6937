// The sketches keep the error bounds that the docs state.

#include <arrow/array/array_primitive.h>
#include <arrow/record_batch.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>

#include "support.h"

namespace parshall::testing {
namespace {

/// Through eight partitions, each sent as bytes.
std::vector<Value> Measure(const std::vector<int64_t>& values,
                           const std::vector<std::string>& texts) {
  const auto array =
      std::make_shared<arrow::Int64Array>(values.size(), arrow::Buffer::Wrap(values));
  const BatchPtr rows = arrow::RecordBatch::Make(arrow::schema({arrow::field("x", arrow::int64())}),
                                                 array->length(), {array});
  const int64_t step = rows->num_rows() / 8 + 1;
  std::vector<std::vector<BatchPtr>> partitions;
  for (int64_t at = 0; at < rows->num_rows(); at += step)
    partitions.push_back({rows->Slice(at, step)});
  const MemorySource source(rows, partitions);
  const Calls calls(source.schema(), texts);
  Partial total(calls.plan());
  for (int64_t i = 0; i < source.partitions(); ++i) {
    total.Merge(Partial::Deserialize(calls.plan(), calls.RunTask(source, i).Serialize()));
  }
  return calls.Finish(total);
}

std::vector<int64_t> Sequence(int64_t first, int64_t count) {
  std::vector<int64_t> values(count);
  std::iota(values.begin(), values.end(), first);
  return values;
}

TEST(DistinctSketch, IsExactUpToAThousand) {
  for (const int64_t distinct : {1, 2, 999, 1000}) {
    std::vector<int64_t> values = Sequence(0, 5000);
    for (int64_t& value : values) value %= distinct;
    EXPECT_EQ(Measure(values, {"approx_count_distinct(x)"})[0], Value(distinct));
  }
}

TEST(DistinctSketch, HasTheStatedStandardError) {
  constexpr int kTrials = 40;
  const std::vector<std::string> calls = {"approx_count_distinct(x)",
                                          "approx_count_distinct(x || '')",
                                          "approx_count_distinct(x / 8, 0.004)"};
  const std::vector<double> stated = {0.0082, 0.0082, 0.004};
  for (const int64_t distinct : {1100, 40'000, 200'000}) {
    std::vector<double> squares(calls.size());
    for (int64_t trial = 0; trial < kTrials; ++trial) {
      const std::vector<Value> estimates = Measure(Sequence(trial * distinct, distinct), calls);
      for (size_t i = 0; i < calls.size(); ++i) {
        squares[i] +=
            std::pow(ToDouble(estimates[i]).value_or(0) / static_cast<double>(distinct) - 1, 2);
      }
    }
    for (size_t i = 0; i < calls.size(); ++i) {
      // The margin is for measuring a deviation from 40 trials.
      EXPECT_LT(std::sqrt(squares[i] / kTrials), 1.25 * stated[i])
          << calls[i] << " of " << distinct;
    }
  }
}

TEST(QuantileSketch, KeepsItsRankErrorInAnyOrder) {
  constexpr int64_t kRows = 400'000;
  std::vector<int64_t> ranks = Sequence(1, kRows);
  for (int order = 0; order < 4; ++order) {
    if (order == 1) std::ranges::reverse(ranks);
    if (order > 1) std::ranges::shuffle(ranks, std::mt19937_64(order));
    for (const int accuracy : {100, 10'000}) {
      std::vector<std::string> calls;
      for (int tenth = 0; tenth <= 10; ++tenth) {
        calls.push_back("approx_percentile(x, " + std::to_string(tenth / 10.0) + ", " +
                        std::to_string(accuracy) + ")");
      }
      const std::vector<Value> found = Measure(ranks, calls);
      for (int tenth = 1; tenth < 10; ++tenth) {
        EXPECT_LE(std::abs(std::get<int64_t>(found[tenth]) - tenth * kRows / 10), kRows / accuracy)
            << calls[tenth];
      }
      EXPECT_EQ(found.front(), Value(int64_t{1}));
      EXPECT_EQ(found.back(), Value(kRows));
    }
  }
}

}  // namespace
}  // namespace parshall::testing
