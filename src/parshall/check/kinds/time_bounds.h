#pragma once

// How columns meet bounds that are times of day or durations. A time of day counts from midnight.

#include <string>
#include <string_view>

#include "parshall/check/kinds/limits.h"
#include "parshall/expr/binder.h"
#include "parshall/expr/parse/literals.h"

namespace parshall {

/// The interval of a key such as max_age: months, whole days or a time. Throws if it is negative.
Constant SpanOf(std::string_view key, std::string_view text);

/// A time of day, a duration or the text of one as a number of microseconds, with all its digits.
/// Text that is none is a parse error.
const Expr* MicrosToBound(ExprPool& pool, const Expr* value, const Limits& limits);

/// Ends a message about bounds that do not fit a time of day or a duration. Empty for other types.
std::string AdviceOnTimeBounds(const Type& type);

/// Binds a metric whose aggregates take times of day, and intervals of days, as durations. If it is
/// one aggregate, that takes text so too, as 9:05 is above 17:00 in the order of text.
const Expr* BindDurationMetric(Binder& binder, const std::string& expr, Aggregates aggregates,
                               const Limits& limits);

}  // namespace parshall
