#pragma once

#include <memory>
#include <string>

#include "parshall/source/files/format.h"
#include "parshall/source/opener.h"

namespace parshall {

/// A file that is not opened to be inspected if the memo knows it. `settings` must tell apart all
/// ways of reading it.
std::unique_ptr<DataFile> Memoized(std::unique_ptr<DataFile> file, const InputFile& input,
                                   Item item, Memo memo, std::string settings);

}  // namespace parshall
