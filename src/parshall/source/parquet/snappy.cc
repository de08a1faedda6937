#include "parshall/source/parquet/snappy.h"

#include <algorithm>
#include <array>
#include <cstring>

namespace parshall {
namespace {

/// An element no longer than this is copied as one block of this size.
constexpr size_t kShortElement = 32;

/// What an element's first byte says. Its low bits are 0 for a literal, and else for a copy.
struct SnappyTag {
  uint8_t length;
  /// Which bits of the next two bytes are the copy's distance, and what the tag adds to them.
  uint16_t distance_mask;
  uint16_t distance_high;
  /// Makes a literal pass the test that a copy does not overlap itself.
  uint16_t distance_slack;
};

constexpr std::array<SnappyTag, 256> kSnappyTags = [] {
  std::array<SnappyTag, 256> tags{};
  for (unsigned byte = 0; byte < 256; byte += 4) {
    const auto length = static_cast<uint8_t>(byte / 4 + 1);
    tags[byte] = {length, 0, 0, kShortElement};
    tags[byte + 1] = {static_cast<uint8_t>(byte / 4 % 8 + 4), 0xFF,
                      static_cast<uint16_t>(byte / 32 << 8), 0};
    tags[byte + 2] = {length, 0xFFFF, 0, 0};
    tags[byte + 3] = {length, 0, 0, 0};
  }
  return tags;
}();

class SnappyDecoder {
 public:
  SnappyDecoder(std::span<const uint8_t> in, std::span<uint8_t> out)
      : in_(in.data()),
        in_end_(in_ + in.size()),
        out_begin_(out.data()),
        out_(out_begin_),
        out_end_(out_ + out.size()) {}

  bool Run() {
    while (in_ < in_end_) {
      ShortElements();
      if (in_ < in_end_ && !AnyElement()) return false;
    }
    return out_ == out_end_;
  }

 private:
  /// Literals and copies alternate at random, so one path without a branch serves both.
  void ShortElements() {
    constexpr auto kMargin = static_cast<ptrdiff_t>(kShortElement + 1);
    if (in_end_ - in_ <= kMargin || out_end_ - out_ <= kMargin) return;
    const uint8_t* in = in_;
    uint8_t* out = out_;
    const uint8_t* const in_limit = in_end_ - kMargin;
    const uint8_t* const out_limit = out_end_ - kMargin;
    const uint8_t* const out_begin = out_begin_;
    while (in < in_limit && out < out_limit) {
      const size_t byte = *in;
      const SnappyTag tag = kSnappyTags[byte];
      uint16_t next = 0;
      std::memcpy(&next, in + 1, sizeof(next));
      const size_t distance = (next & tag.distance_mask) | tag.distance_high;
      if (tag.length > kShortElement || distance + tag.distance_slack < tag.length ||
          distance > static_cast<size_t>(out - out_begin)) {
        break;
      }
      const size_t literal = (byte & 3) == 0 ? ~size_t{0} : 0;
      const std::array<const uint8_t*, 2> sources = {out - distance, in + 1};
      std::array<uint8_t, kShortElement> block;
      std::memcpy(block.data(), sources[literal & 1], block.size());
      std::memcpy(out, block.data(), block.size());
      out += tag.length;
      in += 1 + (byte & 3) + ((byte / 4 + 1) & literal);
    }
    in_ = in;
    out_ = out;
  }

  bool ReadNumber(size_t bytes, size_t* number) {
    if (static_cast<size_t>(in_end_ - in_) < bytes) return false;
    *number = 0;
    for (size_t i = 0; i < bytes; ++i) *number |= size_t{*in_++} << (8 * i);
    return true;
  }

  bool AnyElement() {
    const unsigned byte = *in_++;
    const auto room = static_cast<size_t>(out_end_ - out_);
    size_t length = kSnappyTags[byte].length;
    if (byte % 4 == 0) {
      if (length > 60) {
        if (!ReadNumber(length - 60, &length)) return false;
        ++length;
      }
      if (length > room || length > static_cast<size_t>(in_end_ - in_)) return false;
      out_ = std::copy_n(in_, length, out_);
      in_ += length;
      return true;
    }
    size_t distance = 0;
    if (!ReadNumber(size_t{1} << (byte % 4 - 1), &distance)) return false;
    distance |= kSnappyTags[byte].distance_high;
    if (length > room || distance == 0 || distance > static_cast<size_t>(out_ - out_begin_)) {
      return false;
    }
    // A copy that overlaps itself repeats a pattern, of which each round has twice as much.
    for (const uint8_t* pattern = out_ - distance; length > 0;) {
      const size_t part = std::min(length, static_cast<size_t>(out_ - pattern));
      std::memcpy(out_, pattern, part);
      out_ += part;
      length -= part;
    }
    return true;
  }

  const uint8_t* in_;
  const uint8_t* in_end_;
  uint8_t* out_begin_;
  uint8_t* out_;
  uint8_t* out_end_;
};

/// Takes the size off the front.
std::optional<int64_t> TakeSnappySize(std::span<const uint8_t>* compressed) {
  int64_t size = 0;
  for (size_t i = 0; i < std::min<size_t>(5, compressed->size()); ++i) {
    size |= int64_t{(*compressed)[i] & 0x7F} << (7 * i);
    if ((*compressed)[i] >= 0x80) continue;
    *compressed = compressed->subspan(i + 1);
    // At best, three bytes stand for 64.
    return size <= 22 * std::ssize(*compressed) ? std::optional(size) : std::nullopt;
  }
  return std::nullopt;
}

}  // namespace

std::optional<int64_t> SnappySize(std::span<const uint8_t> compressed) {
  return TakeSnappySize(&compressed);
}

bool SnappyDecompress(std::span<const uint8_t> compressed, std::span<uint8_t> out) {
  return TakeSnappySize(&compressed) == std::ssize(out) && SnappyDecoder(compressed, out).Run();
}

}  // namespace parshall
