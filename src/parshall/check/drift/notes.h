#pragma once

#include "parshall/check/plan/prepared_run.h"

namespace parshall {

/// Notes each text file that a drift check has read without the suite's null_values.
void NoteRefsWithoutNullValues(const PreparedRun& run, Report* report);

}  // namespace parshall
