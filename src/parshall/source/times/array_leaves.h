#pragma once

#include <functional>

#include "parshall/base/arrow_fwd.h"
#include "parshall/base/bits.h"

namespace parshall {

/// Gets a flat array, its number in depth-first order, and the slots that have a value: those in
/// which neither it nor a struct around it is null.
using ChangeLeaf = std::function<ArrayPtr(const ArrayPtr& leaf, size_t number, const Bits& filled)>;

/// The same nesting around other leaves, which may have other types. The array must be as a file's
/// reader makes it: no slice, and with no values under a null list.
ArrayPtr WithLeaves(const ArrayPtr& array, const ChangeLeaf& change);

}  // namespace parshall
