#pragma once

#include <functional>
#include <memory>
#include <string>

#include "parshall/source/files/listing.h"

namespace parshall {

class DataFile;

/// Gives the answer that it has to a question about a file as it now is, or else what `find` does.
using Memo = std::function<std::string(const InputFile&, const std::string& question,
                                       const std::function<std::string()>& find)>;

/// A file that is not opened to be inspected if the memo knows it. `settings` must tell apart all
/// ways of reading it.
std::unique_ptr<DataFile> Remembered(std::unique_ptr<DataFile> file, const InputFile& input,
                                     Memo memo, std::string settings);

}  // namespace parshall
