#pragma once

// Quick kernels for plain numbers. One that takes a `checked` kernel leaves to it each batch in
// which a row may fail.

#include <vector>

#include "parshall/expr/expr.h"

namespace parshall {

/// `op` is one of + - *, and a result lies between -most - 1 and most.
Kernel QuickIntegerKernel(char op, int64_t most, Kernel checked);
/// `op` is one of + - * /.
Kernel QuickRealKernel(char op, Kernel checked);
/// `op` is one of + - *, whose exact result has the scale of `result`.
Kernel QuickDecimalKernel(char op, const Type& left, const Type& right, const Type& result,
                          Kernel checked);
Vector IntegersToReals(const Inputs& in);

/// The rows in which one integer or double is less than the other, in Spark's order.
Bits LessRows(Layout layout, const Vector& left, const Vector& right);

/// Null if the members lie too far apart for a bitmap.
Kernel IntegerSetKernel(const std::vector<int64_t>& sorted);

}  // namespace parshall
