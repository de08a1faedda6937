#pragma once

// A release may correct how some data is read. What was kept before is then not what the same data
// gives now, so all that is kept says which revision of the reading it came from.

#include <string_view>

#include "parshall/types/type.h"

namespace parshall {

/// It must change whenever the same input comes to give other rows or values, and then the two
/// functions below must cover what was corrected. What has no revision is of the first.
inline constexpr std::string_view kReadingRevision = "revision 2";

/// Whether another revision may have found other rows in the data that it gave this schema.
bool RowsMayDiffer(const Schema& kept);
/// Whether it may have found other values in this column of those rows.
bool ValuesMayDiffer(const Field& kept);

}  // namespace parshall
