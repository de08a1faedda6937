#pragma once

#include <string>
#include <vector>

#include "parshall/source/files/listing.h"

namespace parshall {

/// The same from any working directory.
std::string KeptNameOf(const InputFile& file);

/// A text that changes whenever the file does, even if its size and modification time are put
/// back. Empty if there is no such file.
std::string StampOf(const InputFile& file);

/// Throws if the file has another stamp by now.
void RequireStamp(const InputFile& file, const std::string& stamp);

/// For a file that this run does not list: whether it is gone or has another stamp. A store is not
/// asked about each object, so one is gone only if it lay below a path that was `listed_whole`.
bool IsOutdated(const std::string& name, const std::string& stamp,
                const std::vector<std::string>& listed_whole);

/// A second write within one tick of the file system's clock would leave the stamp as it is, so a
/// file is read only once the tick of its last change has passed.
void AwaitSettled(const InputFile& file);

}  // namespace parshall
