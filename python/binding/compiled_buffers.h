#pragma once

#include "convert.h"

namespace parshall::python {

/// `make_buffers` gives a parshall._aggregate.compile.buffers.CompiledBuffers.
Udaf WrapCompiledAggregator(const nb::object& make_buffers, nb::handle result);

}  // namespace parshall::python
