#include "parshall/aggregate/buffer_bytes.h"

#include <gtest/gtest.h>

#include <cstdint>
#include <map>
#include <string>

namespace parshall::testing {
namespace {

TEST(BufferBytes, AMapHasNoPaddingBetweenAKeyAndItsValue) {
  using Map = std::map<int32_t, double>;
  const Map map{{1, 2.5}, {3, 4.5}};
  const std::string bytes = internal::BytesOf(map);
  EXPECT_EQ(bytes.size(), sizeof(uint64_t) + 2 * (sizeof(int32_t) + sizeof(double)));
  EXPECT_EQ(internal::FromBytes<Map>(bytes), map);
}

}  // namespace
}  // namespace parshall::testing
