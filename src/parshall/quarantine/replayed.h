#pragma once

#include <memory>
#include <optional>
#include <string>

#include "parshall/source/source.h"

namespace parshall {

/// A stream that is pulled once, however often it is read, so that every scan sees the same rows.
/// They are kept in memory, or on disk if `spill_directory` is given.
std::shared_ptr<const Source> Replayed(std::shared_ptr<const Source> stream,
                                       const std::optional<std::string>& spill_directory);

}  // namespace parshall
