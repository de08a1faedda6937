#pragma once

// How a state tells that a file is the one whose results it has kept.

#include <string>
#include <vector>

#include "parshall/source/files/file_list.h"

namespace parshall {

/// A name for the file that is the same from any working directory.
std::string ItemNameOf(const InputFile& file);

/// A text that changes whenever the file does, even if its size and modification time are put
/// back, or other rows of it are deleted. Empty if there is no such file.
std::string VersionOf(const InputFile& file);

/// Throws if the file has another version by now.
void RequireVersion(const InputFile& file, const std::string& version);

/// For a file that this run does not list: whether it is gone or has another version. A store is
/// not asked about each object, so one is gone only if it lay below a path that was `listed_whole`.
bool IsGoneOrChanged(const std::string& name, const std::string& version,
                     const std::vector<std::string>& listed_whole);

/// A second write within one tick of the file system's clock would leave the version as it is, so a
/// file is read only once the tick of its last change has passed.
void AwaitSettled(const InputFile& file);

}  // namespace parshall
