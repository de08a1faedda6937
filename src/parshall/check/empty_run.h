#pragma once

// A run over no rows shows nothing about the data, so it passes only where the suite expects it.

#include <string>

#include "parshall/check/report.h"
#include "parshall/check/suite.h"

namespace parshall {

/// For a run over no rows: if the suite says allow_empty, a value that is NULL passes.
void ExcuseMissingValues(const Suite& suite, Report* report);

/// Warns the run with a note that starts with `finding`, unless the suite expects no rows.
void WarnOfNoRows(const Suite& suite, const std::string& finding, Report* report);

}  // namespace parshall
