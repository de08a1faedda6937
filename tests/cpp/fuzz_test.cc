// The fuzzer's seeds, and the inputs with which it has found faults.

#include <gtest/gtest.h>

#include "../fuzz/targets.h"
#include "parshall/base/strings.h"

namespace parshall::fuzz {
namespace {

std::vector<std::string> TargetNames() {
  std::vector<std::string> names;
  for (const auto& entry : Targets()) names.push_back(entry.first);
  return names;
}

class KeptInputTest : public ::testing::TestWithParam<std::string> {};

TEST_P(KeptInputTest, IsAcceptedOrRefusedAsMarked) {
  const std::vector<KeptInput> inputs = KeptInputs(GetParam());
  ASSERT_FALSE(inputs.empty());
  for (const auto& [outcome, bytes] : inputs) {
    SCOPED_TRACE(Quoted(bytes));
    const char found = Accepts(Targets().at(GetParam()), bytes) ? '+' : '-';
    EXPECT_TRUE(outcome == found || outcome == '?') << found;
  }
}

INSTANTIATE_TEST_SUITE_P(Targets, KeptInputTest, ::testing::ValuesIn(TargetNames()),
                         [](const auto& test) { return test.param; });

}  // namespace
}  // namespace parshall::fuzz
