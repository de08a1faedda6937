#include "parshall/types/typed_column.h"

#include <arrow/array/data.h>
#include <arrow/buffer.h>
#include <arrow/type.h>

#include <array>
#include <cstring>

#include "parshall/base/arrow_status.h"
#include "parshall/base/utf8.h"
#include "parshall/types/to_arrow.h"

namespace parshall::internal {
namespace {

Type TypeOf(ColumnKind kind) {
  constexpr std::array kKinds = {Kind::kBoolean, Kind::kBigInt, Kind::kDouble,
                                 Kind::kString,  Kind::kDate,   Kind::kTimestamp};
  return kKinds[static_cast<size_t>(kind)];
}

}  // namespace

ArrowTypePtr ArrowTypeOf(ColumnKind kind) { return TypeToArrow(TypeOf(kind)); }

ColumnView::ColumnView(const arrow::ArrayData& array) : offset(array.offset) {
  if (array.length == 0) return;
  if (array.GetNullCount() > 0) validity = array.buffers[0]->data();
  values = array.buffers[1]->data();
  if (array.buffers.size() > 2 && array.buffers[2]) text = array.buffers[2]->data_as<char>();
}

ColumnWriter::ColumnWriter(ColumnKind kind, int64_t rows) : kind_(kind), present_(rows) {
  const std::shared_ptr<arrow::Buffer> buffer = Unwrap(arrow::AllocateBuffer(rows * 8));
  values_ = buffer->mutable_data();
  std::memset(values_, 0, buffer->size());
  array_ = arrow::ArrayData::Make(arrow::int64(), rows, {nullptr, buffer});
}

ArrayPtr ColumnWriter::Finish() const {
  const int64_t rows = std::ssize(present_);
  const auto* stored = static_cast<const int64_t*>(values_);
  const Type type = TypeOf(kind_);
  const bool whole = rows == 0 || std::memchr(present_.data(), 0, rows) == nullptr;
  Vector vector(whole ? Bits(rows, true)
                      : Bits::From(rows, [&](int64_t row) { return present_[row] == Flag::kSet; }));
  vector.values = values_;
  if (kind_ == ColumnKind::kBoolean) {
    vector.truth = Bits::From(rows, [&](int64_t row) { return stored[row] != 0; });
  } else if (kind_ == ColumnKind::kString) {
    Text* texts = vector.Allocate<Text>();
    const char* next = text_.data();
    for (int64_t row = 0; row < rows; next += stored[row++]) {
      texts[row] = Text(next, stored[row]);
      if (FindInvalidUtf8(texts[row]) != Text::npos) {
        throw Error(ErrorKind::kData, "the result is a string, but it is not valid UTF-8");
      }
    }
  } else if (kind_ == ColumnKind::kDate) {
    for (int64_t row = 0; row < rows; ++row) {
      if (!type.Holds(stored[row])) throw Error(ErrorKind::kData, "the result is beyond any date");
    }
  } else {
    return arrow::ArrayData::Make(TypeToArrow(type), rows,
                                  {ToBitmap(vector.valid), array_->buffers[1]});
  }
  return ToArrow(vector, type);
}

}  // namespace parshall::internal
