#pragma once

#include <memory>

#include "module.h"
#include "parshall/run/job.h"

namespace parshall::python {

/// The executor for a Python `Cluster`, which must outlive it; null for None.
std::unique_ptr<Executor> ExecutorOf(nb::handle cluster);

}  // namespace parshall::python
