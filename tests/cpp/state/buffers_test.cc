#include "parshall/state/buffers.h"

#include <gtest/gtest.h>

namespace parshall {
namespace {

std::string KeptErrorWithoutValues(const std::string& text, std::string_view old_label) {
  const KeptColumn column{.holds_errors = true, .values = TextCell(text)};
  const KeptCell cell{&column, 0, {.old_label = old_label, .label = "now"}};
  Partial::Slot slot;
  MergeCells({&cell, 1}, slot);
  return slot.error.value().without_values();
}

TEST(KeptError, ShowsItsPlaceAndNoValueThatLooksLikeOne) {
  EXPECT_EQ(KeptErrorWithoutValues("it's: a.csv, line 3: n is 'x'", "it's: a.csv"),
            OnlyThePlace("now, line 3"));
  EXPECT_EQ(KeptErrorWithoutValues("row 3: n is 'x'", ""), OnlyThePlace("now, row 3"));
  EXPECT_EQ(KeptErrorWithoutValues("n is 'secret, row 3: x'", ""), OnlyThePlace());
}

}  // namespace
}  // namespace parshall
