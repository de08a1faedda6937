// Merged parts equal the whole, for every aggregate, however the rows are cut and ordered.

#include <arrow/record_batch.h>
#include <arrow/type.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <random>

#include "parshall/aggregate/functions/registry.h"
#include "parshall/base/strings.h"
#include "support.h"

namespace parshall::testing {
namespace {

using Random = std::mt19937_64;

int64_t Below(Random& random, int64_t limit) { return static_cast<int64_t>(random() % limit); }

BatchPtr RandomRows(Random& random) {
  const int64_t null_percent = std::array{0, 10, 95, 100}[Below(random, 4)];
  const bool special = Below(random, 4) == 0;
  const auto cell = [&](const std::string& text) {
    return Below(random, 100) < null_percent ? "null" : text;
  };
  std::vector<std::string> rows(Below(random, Below(random, 2) == 0 ? 8 : 3000));
  for (std::string& row : rows) {
    const std::string number = std::to_string(Below(random, 100'000) - 30'000);
    const std::string real =
        special && Below(random, 50) == 0
            ? std::array{"NaN", "Inf", "-Inf", "-0.0"}[Below(random, 4)]
            : std::to_string(1e6 + static_cast<double>(Below(random, 9999)) / 7);
    row = Concat("[", cell(number + "000000001"), ",", cell(real), ",",
                 cell(Concat("\"", number, ".25\"")), ",", cell(Concat("\"é", number, "\"")), ",",
                 cell(Below(random, 2) == 0 ? "true" : "false"), "]");
    if (number == "0") row = "[0,0,null,null,null]";
  }
  return BatchFromJson({arrow::field("i", arrow::int64()), arrow::field("d", arrow::float64()),
                        arrow::field("m", arrow::decimal128(9, 2)),
                        arrow::field("s", arrow::utf8()), arrow::field("b", arrow::boolean())},
                       Concat("[", Join(rows, ","), "]"));
}

/// Driven by the registry, so that a new aggregate cannot go untested.
std::vector<std::string> EveryCall() {
  std::vector<std::string> calls = {"count(*)"};
  for (const std::string& name : AggregateNames()) {
    std::vector<std::string> arguments = {"i", "d", "m"};
    if (name == "count" || name == "min" || name == "max" || name == "mode" ||
        name == "approx_count_distinct") {
      arguments.insert(arguments.end(), {"s", "b"});
    }
    if (name == "count_if") arguments = {"b"};
    if (name == "corr") arguments = {"i, d", "m, i"};
    if (name.find("percentile") != std::string::npos) arguments = {"i, 0.5", "d, 0.9", "m, 0"};
    for (const std::string& argument : arguments) {
      calls.push_back(Concat(name, "(", argument, ")"));
      calls.push_back(calls.back() + " FILTER (WHERE b)");
    }
  }
  return calls;
}

std::vector<std::vector<BatchPtr>> RandomCuts(Random& random, const BatchPtr& rows) {
  std::vector<std::vector<BatchPtr>> partitions(1 + Below(random, 7));
  for (int64_t at = 0; at < rows->num_rows();) {
    const BatchPtr slice = rows->Slice(at, Below(random, 2 + rows->num_rows() / 3));
    partitions[Below(random, std::ssize(partitions))].push_back(slice);
    at += slice->num_rows();
  }
  for (auto& batches : partitions) std::ranges::shuffle(batches, random);
  return partitions;
}

bool Same(const Value& a, const Value& b) {
  const auto* x = std::get_if<double>(&a);
  const auto* y = std::get_if<double>(&b);
  if (x == nullptr || y == nullptr || a == b) return a == b;
  return (std::isnan(*x) && std::isnan(*y)) ||
         std::abs(*x - *y) <= 1e-9 * std::max(1.0, std::abs(*y));
}

class MergeTest : public ::testing::TestWithParam<int> {};

TEST_P(MergeTest, PartsSentAsBytesEqualTheWhole) {
  Random random(GetParam());
  const BatchPtr rows = RandomRows(random);
  const MemorySource whole(rows, {{rows}});
  const MemorySource parts(rows, RandomCuts(random, rows));
  const std::vector<std::string> texts = EveryCall();
  const Calls driver(whole.schema(), texts);
  const Calls worker(whole.schema(), texts);

  std::vector<Partial> partials;
  partials.emplace_back(driver.plan());
  for (int64_t i = 0; i < parts.partitions(); ++i) {
    partials.push_back(Partial::Deserialize(driver.plan(), worker.RunTask(parts, i).Serialize()));
  }
  while (partials.size() > 1) {
    std::ranges::shuffle(partials, random);
    partials.front().Merge(partials.back());
    partials.pop_back();
  }

  EXPECT_EQ(partials[0].rows, rows->num_rows());
  const std::vector<Value> merged = driver.Finish(partials[0]);
  const std::vector<Value> expected = driver.Finish(driver.RunTask(whole, 0));
  for (size_t i = 0; i < texts.size(); ++i) {
    EXPECT_TRUE(Same(merged[i], expected[i]))
        << texts[i] << ": " << ToString(merged[i]) << " and " << ToString(expected[i]);
  }
}

INSTANTIATE_TEST_SUITE_P(Seeds, MergeTest, ::testing::Range(0, 100));

}  // namespace
}  // namespace parshall::testing
