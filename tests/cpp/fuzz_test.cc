// The fuzzer's seeds, and the inputs with which it has found faults.

#include <gtest/gtest.h>

#include <set>
#include <tuple>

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

// A kept input names a byte by its place, which moves whenever the format gains a field.
TEST(StoredBytesTest, DamageAllOverIsHarmlessOrRefused) {
  for (const auto& [target, choice, value] :
       {std::tuple("memo", 0, 0x7E), {"memo", 1, 0xFE}, {"state", 3, 0}}) {
    std::set<bool> outcomes;
    for (int place = 0; place < 2048; place += 11) {
      std::string input;
      for (const int byte : {choice, place & 255, place >> 8, value})
        input += static_cast<char>(byte);
      outcomes.insert(Accepts(Targets().at(target), input));
    }
    EXPECT_EQ(outcomes.size(), 2U) << target;
  }
}

INSTANTIATE_TEST_SUITE_P(Targets, KeptInputTest, ::testing::ValuesIn(TargetNames()),
                         [](const auto& test) { return test.param; });

}  // namespace
}  // namespace parshall::fuzz
