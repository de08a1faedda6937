#include "parshall/source/times/array_leaves.h"

#include <arrow/array/data.h>
#include <arrow/buffer.h>
#include <arrow/type.h>

#include <memory>

namespace parshall {
namespace {

/// Only the nestings that ORC has can change their types.
ArrowTypePtr TypeAround(const arrow::ArrayData& array) {
  arrow::FieldVector fields = array.type->fields();
  for (size_t i = 0; i < fields.size(); ++i)
    fields[i] = fields[i]->WithType(array.child_data[i]->type);
  switch (array.type->id()) {
    case arrow::Type::STRUCT:
      return arrow::struct_(fields);
    case arrow::Type::LIST:
      return arrow::list(fields[0]);
    case arrow::Type::MAP:
      return std::make_shared<arrow::MapType>(
          fields[0], static_cast<const arrow::MapType&>(*array.type).keys_sorted());
    case arrow::Type::SPARSE_UNION:
      return arrow::sparse_union(fields);
    default:
      return array.type;
  }
}

ArrayPtr ChangeLeaves(const ArrayPtr& array, const Bits* around, size_t* number,
                      const ChangeLeaf& change) {
  const auto& validity = array->buffers[0];
  Bits filled =
      Bits::FromBitmap(validity ? validity->data() : nullptr, array->offset, array->length);
  if (around != nullptr && around->size() == filled.size()) filled &= *around;
  const bool is_struct = array->type->storage_id() == arrow::Type::STRUCT;
  if (array->child_data.empty() && !is_struct) return change(array, (*number)++, filled);
  ArrayPtr changed = array->Copy();
  for (ArrayPtr& child : changed->child_data)
    child = ChangeLeaves(child, is_struct ? &filled : nullptr, number, change);
  changed->type = TypeAround(*changed);
  return changed;
}

}  // namespace

ArrayPtr WithLeaves(const ArrayPtr& array, const ChangeLeaf& change) {
  size_t number = 0;
  return ChangeLeaves(array, nullptr, &number, change);
}

}  // namespace parshall
