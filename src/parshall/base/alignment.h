#pragma once

#include "parshall/base/arrow_fwd.h"

namespace parshall {

/// The same array, with a copy of any buffer that is not aligned for its values, to at most 8
/// bytes. Arrow's C interface recommends that alignment to a producer, but does not require it.
ArrayPtr Aligned(const ArrayPtr& array);

}  // namespace parshall
