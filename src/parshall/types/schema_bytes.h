#pragma once

#include <arrow/type_fwd.h>

#include <string>
#include <string_view>

#include "parshall/types/type.h"

namespace parshall {

std::string FieldsToBytes(const arrow::FieldVector& fields);
arrow::FieldVector FieldsFromBytes(std::string_view bytes);

/// Guesses included. Named partitions store the bytes, so later releases must read them.
std::string SchemaToBytes(const Schema& schema);
Schema SchemaFromBytes(std::string_view bytes);

}  // namespace parshall
