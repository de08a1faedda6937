#pragma once

#include <functional>
#include <memory>

#include "parshall/source/files/format.h"
#include "parshall/source/text/blocks.h"

namespace parshall {

/// Starts a text from its first byte, and sets `notes`, if given, to what had to be assumed.
using OpenText = std::function<std::unique_ptr<TextBlocks>(std::vector<std::string>* notes)>;

/// A file that is read as delimited text, whatever its bytes are.
std::unique_ptr<DataFile> DelimitedFile(const InputFile& file, ReadOptions options, OpenText open);

}  // namespace parshall
