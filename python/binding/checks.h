#pragma once

#include "convert.h"

namespace parshall::python {

/// What a classic check in Python is handed.
struct ClassicData {
  OpenStream open;
};

/// Wraps a `parshall._suite.custom_checks.Adapter`, whose `contract` is "row", "observable" or
/// "classic".
CheckPtr WrapCheck(const nb::object& adapter);

/// A `_core.Report` without secrets, from which a parshall.Report is made.
nb::object ReportToPython(const Report& report);
void DefineCheckReport(nb::module_& module);

}  // namespace parshall::python
