#pragma once

#include <memory>

#include "parshall/source/source.h"
#include "parshall/types/text_traits.h"

namespace parshall {

/// The same source with its text columns parsed, so that none is guessed. It must have been opened
/// with Inspection::kAllRows.
std::shared_ptr<const Source> WithParsedText(std::shared_ptr<const Source> source);

/// A text column's cells, as a type that was found to fit them all.
ArrayPtr ParseText(const ArrayPtr& text, const ArrowTypePtr& type, OpenMarks marks);

}  // namespace parshall
