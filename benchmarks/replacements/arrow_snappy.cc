// Arrow's Snappy codec in place of Parshall's decoder.

#include <arrow/util/compression.h>

#include "parshall/source/parquet/snappy.h"

namespace parshall {

std::optional<int64_t> SnappySize(std::span<const uint8_t> compressed) {
  int64_t size = 0;
  for (size_t i = 0; i < 5 && i < compressed.size(); ++i) {
    size |= int64_t{compressed[i] & 0x7F} << (7 * i);
    if (compressed[i] < 0x80) return size;
  }
  return std::nullopt;
}

bool SnappyDecompress(std::span<const uint8_t> compressed, std::span<uint8_t> out) {
  static const auto kCodec = *arrow::util::Codec::Create(arrow::Compression::SNAPPY);
  return kCodec->Decompress(std::ssize(compressed), compressed.data(), std::ssize(out), out.data())
             .ValueOr(-1) == std::ssize(out);
}

}  // namespace parshall
