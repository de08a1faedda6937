#pragma once

#include <string>
#include <string_view>

#include "parshall/types/type.h"

namespace parshall {

/// Guesses included. Named partitions store the bytes, so later releases must read them.
std::string SchemaToBytes(const Schema& schema);
Schema SchemaFromBytes(std::string_view bytes);

}  // namespace parshall
