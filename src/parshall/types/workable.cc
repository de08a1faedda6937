// Rewrites layouts at any depth. Arrow's casts reach only some, and fewer in old versions.

#include <arrow/array/array_run_end.h>
#include <arrow/array/concatenate.h>
#include <arrow/array/util.h>
#include <arrow/buffer.h>
#include <arrow/extension_type.h>
#include <arrow/type_traits.h>
#include <arrow/util/binary_view_util.h>

#include <algorithm>

#include "parshall/base/arrow_status.h"
#include "parshall/types/arrow_types.h"
#include "parshall/types/arrow_vector.h"
#include "parshall/types/to_arrow.h"

namespace parshall {
namespace {

ArrayPtr WithoutViews(const ArrayPtr& array, const ArrowTypePtr& type) {
  const Bits valid = Wrap(array).valid;
  const auto* views = array->GetValues<arrow::BinaryViewType::c_type>(1);
  int64_t size = 0;
  valid.ForEach([&](int64_t row) { size += views[row].size(); });
  const arrow::BufferVector buffers = {ToBitmap(valid),
                                       Unwrap(arrow::AllocateBuffer(8 * (array->length + 1))),
                                       Unwrap(arrow::AllocateBuffer(size))};
  auto* ends = buffers[1]->mutable_data_as<int64_t>();
  char* const start = buffers[2]->mutable_data_as<char>();
  char* next = start;
  ends[0] = 0;
  for (int64_t row = 0; row < array->length; ++row) {
    if (valid[row]) {
      const Text text = arrow::util::FromBinaryView(views[row], array->buffers.data() + 2);
      next = std::ranges::copy(text, next).out;
    }
    ends[row + 1] = next - start;
  }
  return arrow::ArrayData::Make(type, array->length, buffers);
}

ArrayPtr WithoutRuns(const ArrayPtr& array) {
  const arrow::RunEndEncodedArray runs(array);
  const ArrayPtr ends =
      Conform(Unwrap(runs.LogicalRunEnds(arrow::default_memory_pool()))->data(), arrow::int64());
  std::vector<uint32_t> places;
  places.reserve(array->length);
  for (int64_t run = 0; run < ends->length; ++run) {
    places.resize(ends->GetValues<int64_t>(1)[run], static_cast<uint32_t>(run));
  }
  return Take(runs.LogicalValues()->data(), places);
}

ArrowTypePtr WithChildren(const ArrowTypePtr& type, ArrowTypePtr (*rewrite)(const ArrowTypePtr&)) {
  arrow::FieldVector fields = type->fields();
  for (auto& field : fields) field = field->WithType(rewrite(field->type()));
  return WithFields(type, fields);
}

}  // namespace

ArrowTypePtr Workable(const ArrowTypePtr& type) {
  switch (type->id()) {
    case arrow::Type::STRING_VIEW:
      return arrow::large_utf8();
    case arrow::Type::BINARY_VIEW:
      return arrow::large_binary();
    case arrow::Type::RUN_END_ENCODED:
      return Workable(type->field(1)->type());
    case arrow::Type::EXTENSION: {
      const auto& storage = static_cast<const arrow::ExtensionType&>(*type).storage_type();
      const ArrowTypePtr workable = Workable(storage);
      return workable->Equals(*storage) ? type : workable;
    }
    case arrow::Type::DICTIONARY: {
      const auto& encoded = static_cast<const arrow::DictionaryType&>(*type);
      return arrow::dictionary(encoded.index_type(), Workable(encoded.value_type()),
                               encoded.ordered());
    }
    default:
      return WithChildren(type, Workable);
  }
}

ArrowTypePtr WithoutDictionaries(const ArrowTypePtr& type) {
  if (type->id() != arrow::Type::DICTIONARY) return WithChildren(type, WithoutDictionaries);
  const ArrowTypePtr& entries = static_cast<const arrow::DictionaryType&>(*type).value_type();
  // No cast decodes nested entries.
  return arrow::is_nested(StorageOf(*entries) ? StorageOf(*entries)->id() : entries->id())
             ? type
             : WithoutDictionaries(entries);
}

ArrowTypePtr WithJoinableDictionaries(const ArrowTypePtr& type) {
  if (type->id() != arrow::Type::DICTIONARY) return WithChildren(type, WithJoinableDictionaries);
  const auto& encoded = static_cast<const arrow::DictionaryType&>(*type);
  if (encoded.index_type()->byte_width() >= 4) return type;
  return arrow::dictionary(arrow::int32(), encoded.value_type(), encoded.ordered());
}

ArrayPtr WithJoinableDictionaries(const ArrayPtr& array) {
  if (WithoutDictionaries(array->type)->Equals(*array->type)) return array;
  ArrayPtr rewritten = array->Copy();
  if (array->type->id() == arrow::Type::DICTIONARY) {
    const auto indices_of = [](const ArrowTypePtr& type) {
      return static_cast<const arrow::DictionaryType&>(*type).index_type();
    };
    rewritten->type = indices_of(array->type);
    rewritten->dictionary = nullptr;
    Vector codes(Wrap(array).valid);
    codes.array = rewritten;
    rewritten =
        Conform(WithValidity(codes), indices_of(WithJoinableDictionaries(array->type)))->Copy();
    rewritten->dictionary = array->dictionary->Copy();
    if (array->dictionary->type->id() != arrow::Type::NA) {
      rewritten->dictionary->buffers[0] = nullptr;
      rewritten->dictionary->null_count = 0;
    }
  }
  for (ArrayPtr& child : rewritten->child_data) child = WithJoinableDictionaries(child);
  rewritten->type = WithJoinableDictionaries(array->type);
  return rewritten;
}

ArrayPtr ToWorkable(const ArrayPtr& array) {
  const ArrowTypePtr type = Workable(array->type);
  if (type->Equals(*array->type)) return array;
  ArrayPtr rewritten = array->Copy();
  switch (array->type->id()) {
    case arrow::Type::STRING_VIEW:
    case arrow::Type::BINARY_VIEW:
      return WithoutViews(array, type);
    case arrow::Type::RUN_END_ENCODED:
      return WithoutRuns(array);
    case arrow::Type::EXTENSION:
      rewritten->type = static_cast<const arrow::ExtensionType&>(*array->type).storage_type();
      return ToWorkable(rewritten);
    case arrow::Type::DICTIONARY:
      rewritten->dictionary = ToWorkable(array->dictionary);
      break;
    default:
      // The children of a slice are whole, and this leaves only the part that it shows.
      rewritten = Unwrap(arrow::Concatenate({arrow::MakeArray(array)}))->data()->Copy();
      for (ArrayPtr& child : rewritten->child_data) child = ToWorkable(child);
  }
  rewritten->type = type;
  return rewritten;
}

}  // namespace parshall
