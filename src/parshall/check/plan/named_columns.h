#pragma once

#include "parshall/check/plan/planner.h"
#include "parshall/source/text/sheet_choice.h"

namespace parshall {

/// Both must outlive the result.
HasNamedColumns NamedColumnsOf(const Suite& suite, const PlanSettings& settings);

}  // namespace parshall
