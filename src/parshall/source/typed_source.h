#pragma once

#include <memory>

#include "parshall/source/source.h"

namespace parshall {

/// The same source with its text columns parsed, so that none is guessed. It must have been opened
/// with Inspection::kAllRows.
std::shared_ptr<const Source> WithParsedText(std::shared_ptr<const Source> source);

}  // namespace parshall
