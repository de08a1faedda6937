#pragma once

// Dates, times and lengths of time as text. Arrow's casts stop at the year 32767, and give a
// duration as a bare count.

#include "parshall/base/arrow_fwd.h"

namespace parshall {

/// Null if the array holds no dates, times or durations.
ArrayPtr TimesAsText(const ArrayPtr& array);

}  // namespace parshall
