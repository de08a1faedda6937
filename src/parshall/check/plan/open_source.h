#pragma once

#include <cstdint>
#include <memory>

#include "parshall/check/plan/planner.h"
#include "parshall/check/suite.h"
#include "parshall/check/suite/settings.h"
#include "parshall/source/opener.h"
#include "parshall/source/source.h"

namespace parshall {

/// A suite's `source:` block. Its keys take the place of those `beneath`.
std::shared_ptr<const ReadOptions> ReadSourceBlock(Settings& block,
                                                   const ReadOptions* beneath = nullptr);
/// Adds the checks that the block asks for, after the suite's own.
void AddSourceChecks(Suite& suite);

/// Beside those of the first rows: the fields that the suite names, or all.
enum class JsonFields : uint8_t { kNamed, kAll };

/// Refuses an empty suite first, as that is the cheaper mistake to find. The run must be planned
/// with the same `settings`, as they hold its time and the references that have been opened.
std::shared_ptr<Source> OpenFor(const Suite& suite, const Data& data, const PlanSettings& settings,
                                JsonFields fields = JsonFields::kNamed, const Memo& memo = {},
                                bool to_write_back = false);

}  // namespace parshall
