#pragma once

#include <string>
#include <string_view>

namespace parshall {

/// 32 hexadecimal digits. Stored keys are made of it, so it must never change.
std::string Digest(std::string_view text);

}  // namespace parshall
