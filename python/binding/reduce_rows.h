#pragma once

#include "convert.h"

namespace parshall::python {

/// `buffers[group] = reduce(buffers[group], row)` for each of `rows` and its 32-bit group.
void ReduceRows(nb::handle reduce, const nb::list& buffers, const nb::bytes& groups,
                nb::handle rows);

}  // namespace parshall::python
