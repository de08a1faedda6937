#include "parshall/types/to_arrow.h"

#include <arrow/array/array_base.h>
#include <arrow/array/util.h>
#include <arrow/buffer.h>
#include <arrow/compute/api_vector.h>
#include <arrow/compute/cast.h>
#include <arrow/type.h>
#include <arrow/type_traits.h>
#include <arrow/util/bitmap_ops.h>

#include <algorithm>
#include <limits>
#include <numeric>

#include "parshall/base/arrow_status.h"
#include "parshall/types/arrow_types.h"
#include "parshall/types/arrow_vector.h"

namespace parshall {
namespace {

using Id = arrow::Type;
using BufferPtr = std::shared_ptr<arrow::Buffer>;

template <class From, class To>
BufferPtr CopyValues(const Vector& vector) {
  BufferPtr buffer = Unwrap(arrow::AllocateBuffer(vector.size() * int64_t{sizeof(To)}));
  std::transform(vector.data<From>(), vector.data<From>() + vector.size(),
                 buffer->mutable_data_as<To>(), [](From value) { return static_cast<To>(value); });
  return buffer;
}

BufferPtr CopyIntegers(const Vector& vector, int width) {
  if (width == 1) return CopyValues<int64_t, int8_t>(vector);
  if (width == 2) return CopyValues<int64_t, int16_t>(vector);
  return width == 4 ? CopyValues<int64_t, int32_t>(vector) : CopyValues<int64_t, int64_t>(vector);
}

void AppendText(const Vector& vector, arrow::BufferVector* buffers) {
  const Text* texts = vector.data<Text>();
  int64_t bytes = 0;
  vector.valid.ForEach([&](int64_t row) { bytes += std::ssize(texts[row]); });
  if (bytes > std::numeric_limits<int32_t>::max()) {
    throw Error(ErrorKind::kData, "one batch of a computed column holds over 2 GB of text");
  }
  auto* ends = buffers->emplace_back(Unwrap(arrow::AllocateBuffer(4 * (vector.size() + 1))))
                   ->mutable_data_as<int32_t>();
  char* const start =
      buffers->emplace_back(Unwrap(arrow::AllocateBuffer(bytes)))->mutable_data_as<char>();
  char* next = start;
  ends[0] = 0;
  for (int64_t row = 0; row < vector.size(); ++row) {
    if (vector.valid[row]) next = std::ranges::copy(texts[row], next).out;
    ends[row + 1] = static_cast<int32_t>(next - start);
  }
}

}  // namespace

ArrowTypePtr TypeToArrow(const Type& type) {
  switch (type.kind) {
    case Kind::kNull:
      return arrow::null();
    case Kind::kBoolean:
      return arrow::boolean();
    case Kind::kTinyInt:
      return arrow::int8();
    case Kind::kSmallInt:
      return arrow::int16();
    case Kind::kInt:
      return arrow::int32();
    case Kind::kBigInt:
      return arrow::int64();
    case Kind::kDecimal:
      return arrow::decimal128(type.precision, type.scale);
    case Kind::kFloat:
      return arrow::float32();
    case Kind::kDouble:
      return arrow::float64();
    case Kind::kString:
      return arrow::utf8();
    case Kind::kBinary:
      return arrow::binary();
    case Kind::kDate:
      return arrow::date32();
    case Kind::kTimestamp: {
      const auto* stored = dynamic_cast<const arrow::TimestampType*>(type.stored.get());
      return arrow::timestamp(arrow::TimeUnit::MICRO, stored ? stored->timezone() : "UTC");
    }
    case Kind::kDayInterval:
    case Kind::kTimeInterval:
      return arrow::duration(arrow::TimeUnit::MICRO);
    case Kind::kMonthInterval:
      return arrow::month_interval();
    default:
      if (!type.stored)
        TypeError("type error: this is nested JSON, which only a Frame can pass on");
      return Workable(type.stored);
  }
}

BufferPtr ToBitmap(const Bits& bits) {
  return bits.All() ? nullptr : arrow::Buffer::FromVector(bits.words());
}

ArrayPtr WithValidity(const Vector& wrapped) {
  const arrow::ArrayData& array = *wrapped.array;
  const int64_t nulls = wrapped.size() - wrapped.valid.Count();
  if (arrow::is_union(array.type->id()) && nulls > 0) {
    // A union has no bitmap, but a null index makes a null member.
    std::vector<int64_t> rows(wrapped.size());
    std::iota(rows.begin(), rows.end(), 0);
    const arrow::BufferVector buffers = {ToBitmap(wrapped.valid), arrow::Buffer::Wrap(rows)};
    return CallArrow(
        "take", {wrapped.array, arrow::ArrayData::Make(arrow::int64(), wrapped.size(), buffers)});
  }
  const bool has_bitmap = array.type->layout().buffers[0].kind == arrow::DataTypeLayout::BITMAP;
  if (!has_bitmap || nulls == array.GetNullCount()) return wrapped.array;
  ArrayPtr masked = array.Copy();
  masked->buffers[0] = Unwrap(arrow::AllocateEmptyBitmap(array.offset + array.length));
  arrow::internal::CopyBitmap(reinterpret_cast<const uint8_t*>(wrapped.valid.words().data()), 0,
                              array.length, masked->buffers[0]->mutable_data(), array.offset);
  masked->null_count = nulls;
  return masked;
}

ArrayPtr ToArrow(const Vector& vector, const Type& type) {
  const ArrowTypePtr arrow_type = TypeToArrow(type);
  if (type.is(Kind::kNull) || (type.is_opaque() && !vector.valid.Any())) {
    return Unwrap(arrow::MakeArrayOfNull(arrow_type, vector.size()))->data();
  }
  arrow::BufferVector buffers = {ToBitmap(vector.valid)};
  switch (type.layout()) {
    case Layout::kBits:
      buffers.push_back(arrow::Buffer::FromVector(vector.truth.words()));
      break;
    case Layout::kInt64:
      buffers.push_back(CopyIntegers(vector, arrow_type->byte_width()));
      break;
    case Layout::kInt128:
      buffers.push_back(CopyValues<Int128, Int128>(vector));
      break;
    case Layout::kDouble:
      buffers.push_back(type.is(Kind::kFloat) ? CopyValues<double, float>(vector)
                                              : CopyValues<double, double>(vector));
      break;
    case Layout::kText:
      AppendText(vector, &buffers);
      break;
    default:
      return Conform(WithValidity(vector), arrow_type);
  }
  return arrow::ArrayData::Make(arrow_type, vector.size(), std::move(buffers));
}

ArrayPtr Conform(const ArrayPtr& array, const ArrowTypePtr& type) {
  if (array->type->Equals(*type)) return array;
  if (array->type->id() == Id::NA) {
    return Unwrap(arrow::MakeArrayOfNull(type, array->length))->data();
  }
  ArrayPtr workable = ToWorkable(array);
  if (workable->type->Equals(*type)) return workable;
  if (const ArrowTypePtr storage = StorageOf(*type); storage && !StorageOf(*workable->type)) {
    ArrayPtr extended = Conform(workable, storage)->Copy();
    extended->type = type;
    return extended;
  }
  if (arrow::is_string(type->id()) && IsUuid(TypeFromArrow(*workable->type))) {
    return Conform(ToArrow(*DecodeFlat(workable, Kind::kString), Kind::kString), type);
  }
  const auto options = arrow::compute::CastOptions::Safe(type);
  return CallArrow("cast", {workable}, &options);
}

ArrayPtr Filter(const ArrayPtr& array, const Bits& rows) {
  if (rows.All()) return array;
  return CallArrow(
      "filter", {ToWorkable(array),
                 arrow::ArrayData::Make(arrow::boolean(), rows.size(), {nullptr, ToBitmap(rows)})});
}

ArrayPtr Take(const ArrayPtr& array, std::span<const uint32_t> rows) {
  const auto options = arrow::compute::TakeOptions::NoBoundsCheck();
  const auto indices = arrow::ArrayData::Make(
      arrow::uint32(), std::ssize(rows), {nullptr, arrow::Buffer::Wrap(rows.data(), rows.size())});
  return CallArrow("take", {ToWorkable(array), indices}, &options);
}

}  // namespace parshall
