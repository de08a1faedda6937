#pragma once

#include <string>

#include "parshall/types/vector.h"

namespace parshall {

inline constexpr size_t kLongestKept = 200;

/// A long text is kept as its beginning and its hash, so that documents do not fill the memory.
std::string Kept(Text text);
/// What was cut ends in an ellipsis. A binary is in hexadecimal.
std::string Shown(Text kept, bool binary);
/// As Shown, with the hash after the ellipsis, so that it tells all texts apart.
std::string ShownApart(Text kept, bool binary);

}  // namespace parshall
