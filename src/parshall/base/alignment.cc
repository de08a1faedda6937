#include "parshall/base/alignment.h"

#include <arrow/array/data.h>
#include <arrow/buffer.h>
#include <arrow/type.h>

#include <algorithm>
#include <numeric>

#include "parshall/base/arrow_status.h"

namespace parshall {

// Arrow's EnsureAlignment asks 16 bytes for decimals, so it would copy what IPC and Java align
// to 8.
ArrayPtr Aligned(const ArrayPtr& array) {
  ArrayPtr aligned = array;
  const auto changed = [&]() -> arrow::ArrayData& {
    if (aligned == array) aligned = array->Copy();
    return *aligned;
  };
  const arrow::DataTypeLayout layout = array->type->layout();
  for (size_t i = 0; i < std::min(layout.buffers.size(), array->buffers.size()); ++i) {
    const auto& buffer = array->buffers[i];
    if (!buffer || layout.buffers[i].kind != arrow::DataTypeLayout::FIXED_WIDTH) continue;
    if (buffer->address() % std::gcd(layout.buffers[i].byte_width, int64_t{8}) == 0) continue;
    changed().buffers[i] = Unwrap(buffer->CopySlice(0, buffer->size()));
  }
  for (size_t i = 0; i < array->child_data.size(); ++i) {
    const ArrayPtr child = Aligned(array->child_data[i]);
    if (child != array->child_data[i]) changed().child_data[i] = child;
  }
  const ArrayPtr entries = array->dictionary ? Aligned(array->dictionary) : nullptr;
  if (entries != array->dictionary) changed().dictionary = entries;
  return aligned;
}

}  // namespace parshall
