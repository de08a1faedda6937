#pragma once

#include <string>

#include "parshall/expr/expr.h"

namespace parshall {

/// A field of an Arrow struct, not yet decoded. It is null where the struct is.
const Expr* StructField(ExprPool& pool, const Expr* parent, int index);

/// The text of a member of the JSON objects in `cells`.
const Expr* JsonMember(ExprPool& pool, const Expr* cells, const std::string& name);

/// A struct's field, wrapped, and null wherever the struct is.
Vector FieldOf(const Vector& parent, size_t index);

}  // namespace parshall
