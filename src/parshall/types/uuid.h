#pragma once

// A UUID is text: 32 digits in lower case, with four hyphens.

#include <optional>
#include <string>

#include "parshall/types/vector.h"

namespace parshall {

/// Turns the 16 bytes in each valid row into that text.
void SpellUuids(Vector* bytes);

/// Empty unless the text is a UUID: in any case, with or without hyphens, and perhaps in braces.
std::optional<std::string> UuidSpelling(Text text);

/// The text of 16 bytes; empty for any other length.
std::optional<std::string> UuidOfBytes(Text bytes);

}  // namespace parshall
