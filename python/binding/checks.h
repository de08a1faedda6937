#pragma once

#include <string>

#include "convert.h"

namespace parshall::python {

/// What a classic check in Python is handed.
struct ClassicData {
  OpenStream open;
};

/// Wraps a `parshall._suite.custom_checks.Adapter`, whose `contract` is "row", "observable" or
/// "classic".
CheckPtr WrapCheck(const nb::object& adapter);

/// The arguments of a parshall.Report.
nb::tuple ReportToPython(const Report& report);

}  // namespace parshall::python
