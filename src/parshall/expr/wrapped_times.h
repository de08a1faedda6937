#pragma once

// Arrow's times of day and intervals of months and days. Expressions have no type for them, so they
// stay wrapped, and are read only to be bounded or shown.

#include <string>

#include "parshall/expr/expr.h"

namespace parshall {

bool IsTimeOfDay(const Type& type);
bool IsWrappedTime(const Type& type);

/// Microseconds with three places, whose unscaled values are nanoseconds.
inline Type FineMicros() { return Type::Decimal(kMaxDigits, 3); }
/// The time since midnight, or the interval's length, which is a fault if it has months.
const Expr* WrappedTimeInMicros(ExprPool& pool, const Expr* wrapped);
/// The argument of such a node; null for any other.
const Expr* WrappedTimeOf(const Expr* expr);

/// As Display of a row's value, which may also be a wrapped time.
std::string DisplayAt(const Vector& vector, const Type& type, int64_t row);

}  // namespace parshall
