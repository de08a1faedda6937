#include "parshall/source/parquet/runs.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <utility>

#include "parshall/base/simd.h"
#include "parshall/source/parquet/pages.h"

namespace parshall {
namespace {

constexpr uint64_t LowBits(int64_t count) { return (uint64_t{1} << count) - 1; }

/// A group is eight numbers in `kWidth` bytes. It reads up to eight bytes past the last.
template <int kWidth>
void UnpackGroups(const uint8_t* __restrict bytes, int64_t groups, uint32_t* __restrict numbers) {
  for (; groups > 0; --groups, bytes += kWidth, numbers += 8) {
#pragma GCC unroll 8
    for (int i = 0; i < 8; ++i) {
      uint64_t word = 0;
      std::memcpy(&word, bytes + i * kWidth / 8, sizeof(word));
      numbers[i] = static_cast<uint32_t>(word >> (i * kWidth % 8) & LowBits(kWidth));
    }
  }
}

constexpr auto kUnpackers = []<int... kWidth>(std::integer_sequence<int, kWidth...>) {
  return std::array{UnpackGroups<kWidth>...};
}(std::make_integer_sequence<int, 33>());

PARSHALL_VECTORIZED int64_t OnesInWords(const uint64_t* words, int64_t first, int64_t end) {
  int64_t ones = -std::popcount(words[first / 64] & LowBits(first % 64));
  for (int64_t w = first / 64; w <= end / 64; ++w) ones += std::popcount(words[w]);
  return ones;
}

}  // namespace

ParquetRuns::ParquetRuns(std::span<const uint8_t> bytes, int width) : bytes_(bytes), width_(width) {
  LeaveToArrowUnless(width <= 32);
}

void ParquetRuns::StartRun() {
  const auto next_byte = [this] {
    LeaveToArrowUnless(next_run_ < std::ssize(bytes_));
    return uint64_t{bytes_[next_run_++]};
  };
  uint64_t header = 0;
  for (int shift = 0;; shift += 7) {
    const uint64_t byte = next_byte();
    header |= (byte & 0x7F) << shift;
    if (byte < 0x80) break;
    LeaveToArrowUnless(shift < 28);
  }
  packed_ = (header & 1) != 0;
  left_ = static_cast<int64_t>(header >> 1);
  if (packed_) {
    bit_ = next_run_ * 8;
    next_run_ += left_ * width_;
    left_ *= 8;
    // Some writers do not pad the last group.
    if (const int64_t missing = next_run_ - std::ssize(bytes_); missing > 0) {
      LeaveToArrowUnless(missing < width_);
      left_ = (std::ssize(bytes_) * 8 - bit_) / width_;
    }
  } else {
    repeated_ = 0;
    for (int shift = 0; shift < width_; shift += 8) repeated_ |= next_byte() << shift;
    LeaveToArrowUnless(repeated_ <= LowBits(width_));
  }
  LeaveToArrowUnless(left_ > 0);
}

uint64_t ParquetRuns::Peek() const {
  const int64_t at = bit_ / 8;
  uint64_t word = 0;
  if (at + 8 <= std::ssize(bytes_)) {
    std::memcpy(&word, bytes_.data() + at, 8);
  } else {
    std::memcpy(&word, bytes_.data() + at, bytes_.size() - at);
  }
  return word >> (bit_ % 8);
}

void ParquetRuns::Unpack(int64_t count, uint32_t* numbers) {
  const uint32_t* const end = numbers + count;
  const auto one = [&] {
    *numbers++ = static_cast<uint32_t>(Peek() & LowBits(width_));
    bit_ += width_;
  };
  while (numbers < end && bit_ % 8 != 0) one();
  int64_t groups = (end - numbers) / 8;
  const int64_t readable = std::ssize(bytes_) - bit_ / 8 - 8;
  if (groups * width_ > readable) groups = readable > 0 ? readable / width_ : 0;
  kUnpackers[width_](bytes_.data() + bit_ / 8, groups, numbers);
  numbers += groups * 8;
  bit_ += groups * 8 * width_;
  while (numbers < end) one();
}

void ParquetRuns::ReadNumbers(int64_t count, uint32_t* numbers) {
  while (count > 0) {
    if (left_ == 0) StartRun();
    const int64_t part = std::min(count, left_);
    if (packed_) {
      Unpack(part, numbers);
    } else {
      std::fill_n(numbers, part, repeated_);
    }
    numbers += part;
    left_ -= part;
    count -= part;
  }
}

int64_t ParquetRuns::ReadBits(int64_t count, uint64_t* words, int64_t first) {
  const int64_t end = first + count;
  for (int64_t at = first; at < end;) {
    if (left_ == 0) StartRun();
    int64_t part = std::min(end - at, left_);
    if (packed_) {
      part = std::min<int64_t>(part, 56);
      const uint64_t bits = Peek() & LowBits(part);
      words[at / 64] |= bits << (at % 64);
      words[at / 64 + 1] |= bits >> 1 >> (63 - at % 64);
      bit_ += part;
    } else if (repeated_ != 0) {
      const int64_t last = (at + part) / 64;
      words[at / 64] |= ~LowBits(at % 64);
      for (int64_t w = at / 64 + 1; w <= last; ++w) words[w] = ~uint64_t{0};
      words[last] &= LowBits((at + part) % 64);
    }
    at += part;
    left_ -= part;
  }
  return OnesInWords(words, first, end);
}

}  // namespace parshall
