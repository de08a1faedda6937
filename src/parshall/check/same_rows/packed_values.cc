// Each value is a byte, which is 0 for null and otherwise one more than its length, and then its
// bytes. A long text has 255 and then its length. An integer is zigzagged and has no leading zeros.

#include "parshall/check/same_rows/packed_values.h"

#include <arrow/array/data.h>
#include <arrow/buffer.h>
#include <arrow/type.h>

#include <bit>
#include <cstring>

#include "parshall/aggregate/buffer_bytes.h"
#include "parshall/base/arrow_status.h"

namespace parshall {
namespace {

constexpr uint8_t kLongText = 255;

/// One column of a batch, as the loop over its rows wants it.
struct ColumnToPack {
  ColumnToPack(VectorPtr packed, bool text)
      : owner(std::move(packed)),
        valid(owner->valid.words().data()),
        codes(owner->dictionary ? owner->codes : nullptr),
        values(owner->dictionary ? owner->dictionary->values : owner->values),
        is_text(text) {}

  bool Has(int64_t row) const { return (valid[row >> 6] >> (row & 63) & 1) != 0; }
  template <class T>
  T At(int64_t row) const {
    return static_cast<const T*>(values)[codes != nullptr ? codes[row] : row];
  }

  VectorPtr owner;
  const uint64_t* valid;
  const int32_t* codes;
  const void* values;
  bool is_text;
};

/// It may write up to 8 bytes past the end that it gives.
PARSHALL_INLINE char* PutInteger(char* at, int64_t value) {
  const uint64_t zigzag = static_cast<uint64_t>(value) << 1 ^ static_cast<uint64_t>(value >> 63);
  const auto size = (std::bit_width(zigzag | 1) + 7) / 8;
  *at = static_cast<char>(size + 1);
  std::memcpy(at + 1, &zigzag, sizeof(zigzag));
  return at + 1 + size;
}

PARSHALL_INLINE char* PutText(char* at, Text text) {
  const size_t size = text.size();
  *at++ = static_cast<char>(std::min<size_t>(size + 1, kLongText));
  if (size + 1 >= kLongText) [[unlikely]] {
    const auto length = static_cast<uint32_t>(size);
    std::memcpy(at, &length, sizeof(length));
    at += sizeof(length);
  }
  if (size > 0) std::memcpy(at, text.data(), size);
  return at + size;
}

/// Empty for null.
std::optional<Text> TakeValue(Text& rest) {
  const auto mark = internal::Read<uint8_t>(rest);
  if (mark == 0) return std::nullopt;
  const size_t size = mark == kLongText ? internal::Read<uint32_t>(rest) : mark - 1;
  if (size > rest.size()) internal::DamagedBuffer();
  return std::exchange(rest, rest.substr(size)).substr(0, size);
}

int64_t IntegerOf(Text bytes) {
  uint64_t zigzag = 0;
  bytes.copy(reinterpret_cast<char*>(&zigzag), sizeof(zigzag));
  return static_cast<int64_t>(zigzag >> 1 ^ -(zigzag & 1));
}

}  // namespace

ArrayPtr PackedValues::Pack(Evaluator& evaluator, const Bits& rows) const {
  constexpr int64_t kMostOfInteger = 9;
  const int64_t count = rows.Count();
  int64_t room = kMostOfInteger * count * std::ssize(columns_);
  std::vector<ColumnToPack> parts;
  for (const KeyColumns& column : columns_) {
    const ColumnToPack& part =
        parts.emplace_back(column.Pack(evaluator), column.packed_type().is(Kind::kBinary));
    if (!part.is_text) continue;
    (rows & part.owner->valid).ForEach([&](int64_t row) {
      room += std::ssize(part.At<Text>(row));
    });
  }
  if (room > INT32_MAX) throw Error(ErrorKind::kData, "one batch of rows holds over 2 GB of text");
  const std::shared_ptr<arrow::Buffer> bytes = Unwrap(arrow::AllocateBuffer(room));
  const std::shared_ptr<arrow::Buffer> ends = Unwrap(arrow::AllocateBuffer(4 * (count + 1)));
  char* const start = bytes->mutable_data_as<char>();
  char* at = start;
  auto* end = ends->mutable_data_as<int32_t>();
  *end++ = 0;
  const std::span<const ColumnToPack> all = parts;
  for (int64_t row = 0, size = rows.size(); row < size; ++row) {
    if (!rows[row]) continue;
    for (const ColumnToPack& part : all) {
      if (!part.Has(row)) {
        *at++ = 0;
      } else {
        at = part.is_text ? PutText(at, part.At<Text>(row)) : PutInteger(at, part.At<int64_t>(row));
      }
    }
    *end++ = static_cast<int32_t>(at - start);
  }
  return arrow::ArrayData::Make(arrow::binary(), count,
                                {nullptr, ends, arrow::SliceBuffer(bytes, 0, at - start)}, 0);
}

std::vector<Vector> PackedValues::Unpack(std::span<const Text> rows) const {
  std::vector<Text> rest(rows.begin(), rows.end());
  std::vector<Vector> unpacked;
  for (const KeyColumns& column : columns_) {
    Vector& out = unpacked.emplace_back(Bits(std::ssize(rows), true));
    const auto fill = [&]<class T>(T* values, auto convert) {
      for (int64_t row = 0; row < out.size(); ++row) {
        const std::optional<Text> bytes = TakeValue(rest[row]);
        values[row] = bytes ? convert(*bytes) : T();
        if (!bytes) out.valid.Clear(row);
      }
    };
    column.packed_type().is(Kind::kBinary) ? fill(out.Allocate<Text>(), std::identity())
                                           : fill(out.Allocate<int64_t>(), IntegerOf);
  }
  return unpacked;
}

}  // namespace parshall
