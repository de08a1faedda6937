#pragma once

#include <optional>

#include "parshall/expr/expr.h"

namespace parshall {

/// Spark's CAST with ANSI on.
const Expr* Cast(ExprPool& pool, const Expr* value, const Type& type);
const Expr* TryCast(ExprPool& pool, const Expr* value, const Type& type);
/// Casts a text column's parsed values, where Cast may go back to its text.
const Expr* CastValues(ExprPool& pool, const Expr* value, const Type& type);

/// `attempt`, with null in the rows where that node itself fails.
const Expr* NullOnFailure(ExprPool& pool, const Expr* attempt);

/// A function's argument as the type it wants, by the implicit casts that Spark allows.
const Expr* Coerce(ExprPool& pool, const Expr* value, const Type& type);
/// A number of any type. Text and NULL become doubles.
const Expr* CoerceToNumber(ExprPool& pool, const Expr* value);
/// The values as their common type. Throws if they have none.
Exprs CoerceAll(ExprPool& pool, Exprs values);

/// The value of a text argument that has to be a constant; empty for NULL.
std::optional<std::string> ConstantText(const Expr* value, std::string_view what);

/// Text or binary as it meets a UUID column. What is no UUID stays as it is, and so equals none.
const Expr* BesideUuid(ExprPool& pool, const Expr* value);

}  // namespace parshall
