#pragma once

// A column that cannot be read has an UnreadableType, and stops only what uses it.

#include <arrow/type_fwd.h>

#include <vector>

#include "parshall/types/type.h"

namespace parshall {

/// As TypeFromArrow, and with a problem if it is unreadable.
Type ColumnType(const arrow::DataType& type);

/// Throws the cause if one of the columns is unreadable.
void RequireReadable(const Schema& schema, const std::vector<int>& columns);

}  // namespace parshall
