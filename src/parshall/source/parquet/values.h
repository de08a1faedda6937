#pragma once

// Gathers a batch of a Parquet column from plain pages and dictionaries.

#include <arrow/array/data.h>
#include <arrow/buffer.h>
#include <arrow/buffer_builder.h>
#include <arrow/type.h>
#include <parquet/schema.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <span>
#include <utility>

#include "parshall/base/arrow_fwd.h"
#include "parshall/base/arrow_status.h"
#include "parshall/base/number.h"
#include "parshall/source/parquet/pages.h"

namespace parshall {

using ByteSpan = std::span<const uint8_t>;
using SharedBuffer = std::shared_ptr<arrow::Buffer>;

/// The buffer has room for one more, which spares the loops a test.
template <class T>
SharedBuffer RoomFor(int64_t count) {
  return Unwrap(arrow::AllocateBuffer((count + 1) * static_cast<int64_t>(sizeof(T))));
}

template <class T>
T* ItemsOf(const SharedBuffer& buffer) {
  return reinterpret_cast<T*>(buffer->mutable_data());
}

/// A larger buffer that starts with the first `kept` items.
template <class T>
SharedBuffer WithRoomFor(const SharedBuffer& items, int64_t kept, int64_t count) {
  SharedBuffer larger = RoomFor<T>(count);
  std::copy_n(ItemsOf<T>(items), kept, ItemsOf<T>(larger));
  return larger;
}

/// Which rows of a batch have a value. Parquet stores the values of those alone.
struct Validity {
  int64_t rows = 0;
  int64_t present = 0;
  SharedBuffer bits;

  ArrayPtr Array(ArrowTypePtr type, arrow::BufferVector buffers) const {
    buffers.insert(buffers.begin(), present < rows ? bits : nullptr);
    return arrow::ArrayData::Make(std::move(type), rows, std::move(buffers), rows - present);
  }

  /// Moves each item to its row. A null row gets the next item, and the rows after the last value
  /// get the one at `present`, so text's offsets come out right too.
  template <class T>
  SharedBuffer Spread(SharedBuffer dense) const {
    if (present == rows) return dense;
    SharedBuffer spread = RoomFor<T>(rows);
    const T* __restrict from = ItemsOf<T>(dense);
    T* __restrict to = ItemsOf<T>(spread);
    const uint64_t* words = ItemsOf<uint64_t>(bits);
    const T* const end = from + present;
    for (int64_t row = 0; row < rows; row += 64) {
      uint64_t word = words[row / 64];
      uint64_t nulls = ~word;
      const uint64_t later = nulls & (nulls - 1);
      if ((later & (later - 1)) == 0 && end - from >= 128 && rows - row >= 128) {
        // For a null or two, whole blocks are copied, each over the end of the one before.
        std::memcpy(to + row, from, 64 * sizeof(T));
        int skipped = 0;
        for (; nulls != 0; nulls &= nulls - 1) {
          const int after = std::countr_zero(nulls) + 1;
          std::memcpy(to + row + after, from + (after - ++skipped), 64 * sizeof(T));
        }
        from += 64 - skipped;
        continue;
      }
      for (int64_t at = row, stop = std::min(rows, row + 64); at < stop; ++at, word >>= 1) {
        to[at] = *from;
        from += word & 1;
      }
    }
    to[rows] = *from;
    return spread;
  }
};

/// Gathers numbers of one width, whatever they mean.
template <class T>
class FixedValues {
 public:
  void Start(int64_t most) {
    values_ = RoomFor<T>(most);
    next_ = ItemsOf<T>(values_);
  }
  void Grow(int64_t most) {
    const int64_t count = next_ - ItemsOf<T>(values_);
    values_ = WithRoomFor<T>(values_, count, most);
    next_ = ItemsOf<T>(values_) + count;
  }
  void AddPlain(ByteSpan* page, int64_t count) {
    const size_t bytes = count * sizeof(T);
    LeaveToArrowUnless(bytes <= page->size());
    std::memcpy(next_, page->data(), bytes);
    next_ += count;
    *page = page->subspan(bytes);
  }
  void AddEntries(const arrow::ArrayData& dictionary, std::span<const uint32_t> codes) {
    const T* __restrict entries = dictionary.GetValues<T>(1);
    T* __restrict out = next_;
#pragma GCC unroll 4
    for (const uint32_t code : codes) *out++ = entries[code];
    next_ = out;
  }
  ArrayPtr Finish(ArrowTypePtr type, const Validity& validity) {
    *next_ = 0;
    return validity.Array(std::move(type), {validity.Spread<T>(std::move(values_))});
  }

 protected:
  /// Room for the next values, which the caller writes.
  T* Claim(int64_t count) { return std::exchange(next_, next_ + count); }

 private:
  SharedBuffer values_;
  T* next_ = nullptr;
};

/// Gathers decimals that are stored in a fixed number of bytes, the highest first.
template <class T>
class BigEndianValues : public FixedValues<T> {
 public:
  explicit BigEndianValues(int width) : width_(width) {}

  void AddPlain(ByteSpan* page, int64_t count) {
    const size_t width = width_;
    LeaveToArrowUnless(count * width <= page->size());
    T* __restrict out = this->Claim(count);
    const uint8_t* bytes = page->data();
    const size_t size = page->size();
    const size_t spare_bits = 8 * (sizeof(T) - width);
    for (size_t at = 0; at < count * width; at += width) {
      std::array<uint64_t, sizeof(T) / 8> words{};
      if (at + sizeof(T) <= size) {
        std::memcpy(words.data(), bytes + at, sizeof(T));
      } else {
        std::memcpy(words.data(), bytes + at, width);
      }
      std::ranges::reverse(words);
      for (uint64_t& word : words) word = __builtin_bswap64(word);
      *out++ = std::bit_cast<T>(words) >> spare_bits;
    }
    *page = page->subspan(count * width);
  }

 private:
  int width_;
};

class TextValues {
 public:
  void Start(int64_t most) {
    offsets_ = RoomFor<int32_t>(most);
    last_ = ItemsOf<int32_t>(offsets_);
    *last_ = 0;
    bytes_.Rewind(0);
  }
  void Grow(int64_t most) {
    const int64_t count = last_ - ItemsOf<int32_t>(offsets_);
    offsets_ = WithRoomFor<int32_t>(offsets_, count + 1, most);
    last_ = ItemsOf<int32_t>(offsets_) + count;
  }

  /// Each text follows its length.
  void AddPlain(ByteSpan* page, int64_t count) {
    const uint8_t* bytes = page->data();
    const int64_t size = std::ssize(*page);
    int32_t* offsets = last_;
    int64_t at = 0;
    int64_t total = offsets[0];
    for (int64_t i = 1; i <= count; ++i) {
      uint32_t length = 0;
      LeaveToArrowUnless(at + 4 <= size);
      std::memcpy(&length, bytes + at, 4);
      at += int64_t{length} + 4;
      total += length;
      offsets[i] = static_cast<int32_t>(total);
    }
    LeaveToArrowUnless(at <= size);
    CopyTexts(count, total, bytes + size, [first = offsets[0], bytes](int64_t i, int32_t offset) {
      return bytes + (offset - first) + 4 * (i + 1);
    });
    *page = page->subspan(at);
  }

  void AddEntries(const arrow::ArrayData& dictionary, std::span<const uint32_t> codes) {
    const auto* starts = dictionary.GetValues<int32_t>(1);
    const uint8_t* bytes = dictionary.buffers[2]->data();
    int32_t* offset = last_;
    int64_t total = *offset;
    for (const uint32_t code : codes) {
      total += starts[code + 1] - starts[code];
      *++offset = static_cast<int32_t>(total);
    }
    CopyTexts(std::ssize(codes), total, bytes + starts[dictionary.length],
              [=](int64_t i, int32_t) { return bytes + starts[codes[i]]; });
  }

  ArrayPtr Finish(ArrowTypePtr type, const Validity& validity) {
    usual_bytes_ = bytes_.length();
    SharedBuffer bytes = Unwrap(bytes_.Finish(/*shrink_to_fit=*/false));
    return validity.Array(std::move(type),
                          {validity.Spread<int32_t>(std::move(offsets_)), std::move(bytes)});
  }

 private:
  /// Copies the texts whose offsets have just been written. None lies beyond `limit`.
  template <class Source>
  void CopyTexts(int64_t count, int64_t total, const uint8_t* limit, Source source) {
    constexpr int kBlock = 32;
    LeaveToArrowUnless(total < INT32_MAX);
    const int64_t wanted = std::max(total, usual_bytes_) + kBlock;
    if (total + kBlock > bytes_.capacity()) Require(bytes_.Resize(wanted + wanted / 8, false));
    uint8_t* out = bytes_.mutable_data();
    const int32_t* offsets = last_;
    for (int64_t i = 0; i < count; ++i) {
      const int32_t start = offsets[i];
      const int32_t length = offsets[i + 1] - start;
      const uint8_t* text = source(i, start);
      if (length <= kBlock && limit - text >= kBlock) {
        std::memcpy(out + start, text, kBlock);
      } else {
        std::memcpy(out + start, text, length);
      }
    }
    bytes_.UnsafeAdvance(total - bytes_.length());
    last_ += count;
  }

  SharedBuffer offsets_;
  int32_t* last_ = nullptr;
  arrow::BufferBuilder bytes_;
  int64_t usual_bytes_ = 0;
};

/// Calls `visit` with what gathers the leaf's values as `type`, which is its CompactType.
template <class Visit>
auto WithValuesOf(const parquet::ColumnDescriptor& leaf, const arrow::DataType& type, Visit visit) {
  if (leaf.physical_type() == parquet::Type::BYTE_ARRAY) return visit(TextValues());
  if (leaf.physical_type() == parquet::Type::FIXED_LEN_BYTE_ARRAY) {
    return type.byte_width() == 8 ? visit(BigEndianValues<int64_t>(leaf.type_length()))
                                  : visit(BigEndianValues<Int128>(leaf.type_length()));
  }
  return type.byte_width() == 4 ? visit(FixedValues<uint32_t>()) : visit(FixedValues<uint64_t>());
}

}  // namespace parshall
