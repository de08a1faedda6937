#include "parshall/monitor/profile.h"

#include <arrow/record_batch.h>
#include <arrow/type.h>
#include <gtest/gtest.h>

#include "parshall/base/arrow_status.h"
#include "support.h"

namespace parshall::testing {
namespace {

/// Too many to be counted exactly.
BatchPtr Ids(int last) {
  std::string json = "[";
  for (int id = 0; id < 2000; ++id) json += "[" + std::to_string(id) + "],";
  return BatchFromJson({arrow::field("id", arrow::int64())},
                       json + "[" + std::to_string(last) + "]]");
}

TEST(Profile, NeedsNoPython) {
  const Profile profile = ProfileOf(DataOf(Ids(2000)));
  ASSERT_EQ(profile.columns.size(), 1U);
  EXPECT_EQ(profile.rows, 2001);
  EXPECT_EQ(profile.columns[0].max, Value(int64_t{2000}));
  EXPECT_TRUE(profile.columns[0].estimated);
}

TEST(Profile, SuggestsAKeyOnlyAfterTryingIt) {
  const auto has = [](const Data& data, std::string_view text) {
    return SuggestSuite(data).find(text) != std::string::npos;
  };
  EXPECT_TRUE(has(DataOf(Ids(2000)), "\n  - {check: unique"));
  EXPECT_TRUE(has(DataOf(Ids(7)), "\n  # - {check: unique"));
  const Data once = Data::FromStream(Unwrap(arrow::RecordBatchReader::Make({Ids(2000)})));
  EXPECT_TRUE(has(once, "could not be read again"));
}

}  // namespace
}  // namespace parshall::testing
