#pragma once

#include <memory>

#include "parshall/source/source.h"

namespace parshall {

/// Data that lies elsewhere. It has a schema to plan by, and cannot be read.
std::shared_ptr<Source> UnreadSource(Schema schema);

}  // namespace parshall
