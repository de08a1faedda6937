#pragma once

#include <string>
#include <vector>

#include "parshall/check/keys/columns.h"
#include "parshall/expr/binder.h"

namespace parshall {

/// The key that a check's `by` or `per` names.
KeyColumns KeyNamed(Binder& binder, const std::vector<std::string>& names);

}  // namespace parshall
