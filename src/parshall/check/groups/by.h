#pragma once

#include <string>
#include <vector>

#include "parshall/check/keys/columns.h"
#include "parshall/expr/binder.h"

namespace parshall {

/// The key that a check's `by` or `per` names. Each name is a column's if the data has it, and
/// otherwise an expression, whose values may have faults.
KeyColumns KeyNamed(Binder& binder, const std::vector<std::string>& names);

}  // namespace parshall
