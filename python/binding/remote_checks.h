#pragma once

#include "convert.h"
#include "parshall/remote/remote.h"

namespace parshall::python {

nb::bytes ToBytes(const std::string& bytes);
std::string_view ViewOf(const nb::bytes& bytes);

/// `run(scan)` gives the number of scans, and a list of partials or a batch of aggregates. Then may
/// come a list of RemoteResult::key_partials.
internal::RunRemotely Runner(nb::handle run);

void DefineRemoteChecks(nb::module_& module);

}  // namespace parshall::python
