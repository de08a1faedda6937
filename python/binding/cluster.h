#pragma once

#include <memory>

#include "convert.h"
#include "parshall/run/job.h"

namespace parshall::python {

/// For a Python `Cluster`, which must outlive it; null for None.
std::unique_ptr<Executor> ExecutorOf(nb::handle cluster);

void DefineCluster(nb::module_& module);

}  // namespace parshall::python
