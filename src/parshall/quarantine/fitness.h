#pragma once

// What a source's columns must be like for its rows to be handed on.

#include <cstddef>
#include <memory>

#include "parshall/check/plan/open_source.h"
#include "parshall/source/source.h"

namespace parshall {

/// Throws for a column whose values could not be read, as it would come out as nulls or as other
/// values. With `in_memory`, a stream's own arrays are handed back, whatever they mean.
void RequireFaithfulColumns(const Source& source, bool in_memory);

/// Throws if so many of the keys of JSON would make a table that is huge and nearly empty.
void RequireFewKeys(const Source& source, size_t keys);

/// Opens data with all the keys of its JSON, however late they appear. If its first rows show that
/// there may be no end to them, it is refused at once, or with `as_json_lines` they are not sought.
std::shared_ptr<Source> OpenToSplit(const Suite& suite, const Data& data,
                                    const PlanSettings& settings, bool as_json_lines,
                                    const Memo& memo);

}  // namespace parshall
