#pragma once

// What files hold that checks can do without, but that their rows must keep.

#include <optional>

#include "parshall/source/files/file_set.h"

namespace parshall {

/// Adds the levels of an unnamed pandas index, as columns that no check sees, and completes the
/// set's StoredForm. Where only some files have nanoseconds, finds a unit that holds the timestamps
/// of all, or throws.
void PrepareToWriteBack(FileSet& set, const Poll& poll);

/// Reads JSON or workbooks through. Nothing for other formats, which are not read.
std::optional<FittingTypes> FittingTypesOf(const FileSet& set, const Poll& poll);

}  // namespace parshall
