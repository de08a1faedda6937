#pragma once

#include <string>

#include "convert.h"

namespace parshall::python {

/// What a classic check in Python is handed.
struct ClassicData {
  OpenStream open;
};

/// Wraps a `parshall._contracts.Adapter`, whose `contract` is "row", "observable" or "classic".
CheckPtr WrapCheck(const nb::object& adapter);

}  // namespace parshall::python
