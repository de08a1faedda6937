#pragma once

#include <string>
#include <string_view>

#include "parshall/base/value.h"

namespace parshall {

/// Also a YAML string, and safe to show in a terminal. Bytes that are not UTF-8, as a file's name
/// may have, become U+FFFD.
std::string JsonString(std::string_view text);

/// A number keeps all its digits. NaN, the infinities and times are strings.
std::string JsonOf(const Value& value);

}  // namespace parshall
