#pragma once

// What typed files hold that checks can do without, but that their rows must keep.

#include <arrow/type_fwd.h>

#include <memory>

#include "parshall/source/source.h"

namespace parshall {

/// Adds the levels of an unnamed pandas index, as columns that no check sees.
void CarryUnnamedIndex(Source& files);
/// What pandas needs to make an index of those again; null if there are none.
std::shared_ptr<const arrow::KeyValueMetadata> IndexMetadataOf(const Source& source);

/// Where only some files have nanoseconds, finds a unit that holds the timestamps of all, or
/// throws.
void SettleTimeUnits(Source& files, const Poll& poll);

}  // namespace parshall
