#pragma once

#include <cstdint>

namespace parshall {

/// Half of the machine's memory, or of the container's if that is less.
int64_t DefaultMemoryLimit();

}  // namespace parshall
