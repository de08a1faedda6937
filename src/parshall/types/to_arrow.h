#pragma once

// Vectors as Arrow arrays, and arrays as the type that was promised for them.

#include <arrow/type_fwd.h>

#include <memory>
#include <span>

#include "parshall/base/arrow_fwd.h"
#include "parshall/types/type.h"
#include "parshall/types/vector.h"

namespace parshall {

ArrowTypePtr TypeToArrow(const Type& type);
/// The vector must not be a dictionary.
ArrayPtr ToArrow(const Vector& vector, const Type& type);
/// A wrapped array, which may have more nulls than it stores: those of the struct that holds it.
ArrayPtr WithValidity(const Vector& wrapped);
/// Null if every bit is set.
std::shared_ptr<arrow::Buffer> ToBitmap(const Bits& bits);

/// The same type without views and run-end encoding, which Arrow can neither filter nor reorder.
ArrowTypePtr Workable(const ArrowTypePtr& type);
ArrayPtr ToWorkable(const ArrayPtr& array);
/// The type for rows from many batches, whose dictionaries Arrow cannot always join.
ArrowTypePtr WithoutDictionaries(const ArrowTypePtr& type);
/// The type for Parquet's writer, which joins the dictionaries of many batches, so that narrow
/// indices could not count them, and which refuses null entries.
ArrowTypePtr WithJoinableDictionaries(const ArrowTypePtr& type);
ArrayPtr WithJoinableDictionaries(const ArrayPtr& array);
/// The same values in another of the layouts that decode alike.
ArrayPtr Conform(const ArrayPtr& array, const ArrowTypePtr& type);

ArrayPtr Filter(const ArrayPtr& array, const Bits& rows);
ArrayPtr Take(const ArrayPtr& array, std::span<const uint32_t> rows);

}  // namespace parshall
