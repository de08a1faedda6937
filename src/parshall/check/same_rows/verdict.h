#pragma once

#include <string>

#include "parshall/check/report.h"
#include "parshall/check/same_rows/reconciliation.h"

namespace parshall {

/// Fills in the result of same_rows. `table` is the other table's name.
void JudgeRows(Findings<RowTotals>& found, const Reconciliation& how, const std::string& table,
               const RowCheck& check, CheckResult* result);

}  // namespace parshall
