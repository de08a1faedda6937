#pragma once

#include <string>
#include <string_view>

namespace parshall {

/// A column's name in lower case, in any script.
std::string LowerName(std::string_view name);

}  // namespace parshall
