#pragma once

#include <string>

#include "parshall/aggregate/aggregator.h"
#include "parshall/check/report.h"

namespace parshall {

/// Counts a row check's verdicts and keeps its first few failures. `where` may be null.
Measure MeasureVerdicts(const Expr* predicate, const Expr* where, bool fail_nulls);

/// Fills in the counts, samples, status and message from that measure's buffer.
void JudgeVerdicts(const Buffers& buffer, const std::string& demand, const CheckOptions& options,
                   CheckResult* result);

}  // namespace parshall
