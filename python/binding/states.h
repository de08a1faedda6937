#pragma once

#include <memory>

#include "convert.h"
#include "parshall/state/keepers.h"

namespace parshall::python {

/// For the `state` of a `parshall._check.run.Run`; null if it has none.
std::shared_ptr<Keeper> KeeperOf(nb::handle run);

void DefineStates(nb::module_& module);

}  // namespace parshall::python
