#pragma once

// How a suite's plan travels to a worker, which has the suite itself.

#include <memory>
#include <string>
#include <string_view>

#include "parshall/check/plan/prepared_run.h"

namespace parshall {

std::string WideningsToBytes(const Widenings& widenings);
Widenings WideningsFromBytes(std::string_view bytes);

/// The driver's plan, made again. The suite must outlive it.
std::shared_ptr<const Planner> PlanFromRecipe(const Suite& suite, const JobPlan::Recipe& recipe);

}  // namespace parshall
