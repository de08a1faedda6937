#include "parshall/source/orc/runs.h"

#include <algorithm>
#include <array>

#include "parshall/source/orc/footer.h"

namespace parshall {
namespace {

using OrcRun = std::vector<uint64_t>;

/// Widths, by the five bits that stand for them.
constexpr std::array<int, 32> kOrcWidths = {1,  2,  3,  4,  5,  6,  7,  8,  9,  10, 11,
                                            12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22,
                                            23, 24, 26, 28, 30, 32, 40, 48, 56, 64};

/// Big-endian, and padded to a whole byte.
OrcRun TakePacked(std::string_view& bytes, size_t count, int width) {
  const size_t length = (count * width + 7) / 8;
  if (length > bytes.size()) DamagedOrc();
  OrcRun numbers(count);
  size_t bit = 0;
  for (uint64_t& number : numbers) {
    for (int left = width; left > 0;) {
      const int unread = 8 - static_cast<int>(bit % 8);
      const int taken = std::min(left, unread);
      const auto byte = static_cast<uint8_t>(bytes[bit / 8]);
      number = number << taken | ((byte >> (unread - taken)) & ((1 << taken) - 1));
      bit += taken;
      left -= taken;
    }
  }
  bytes.remove_prefix(length);
  return numbers;
}

int TakeByte(std::string_view& bytes) {
  if (bytes.empty()) DamagedOrc();
  const auto byte = static_cast<uint8_t>(bytes[0]);
  bytes.remove_prefix(1);
  return byte;
}

OrcRun Progression(uint64_t first, int64_t step, size_t count) {
  OrcRun run(count);
  for (size_t i = 0; i < count; ++i) run[i] = first + i * static_cast<uint64_t>(step);
  return run;
}

OrcRun TakeFirstVersionRun(std::string_view& bytes) {
  const int header = TakeByte(bytes);
  if (header < 0x80) {
    const int step = TakeByte(bytes);
    return Progression(TakeVarint(bytes), step < 0x80 ? step : step - 0x100, header + 3);
  }
  OrcRun run(0x100 - header);
  for (uint64_t& number : run) number = TakeVarint(bytes);
  return run;
}

OrcRun TakePatchedRun(std::string_view& bytes, size_t count, int width) {
  const int third = TakeByte(bytes);
  const int fourth = TakeByte(bytes);
  const int base_width = 8 * ((third >> 5) + 1);
  const int patch_width = kOrcWidths[third & 31];
  const int entry_width = patch_width + (fourth >> 5) + 1;
  if (entry_width > 64 || width == 64) DamagedOrc();
  const uint64_t sign = uint64_t{1} << (base_width - 1);
  uint64_t base = TakePacked(bytes, 1, base_width)[0];
  if ((base & sign) != 0) base = sign - base;
  OrcRun run = TakePacked(bytes, count, width);
  size_t at = 0;
  for (const uint64_t entry :
       TakePacked(bytes, fourth & 31, *std::ranges::lower_bound(kOrcWidths, entry_width))) {
    at += entry >> patch_width;
    if (at >= count) DamagedOrc();
    run[at] |= (entry & ((uint64_t{1} << patch_width) - 1)) << width;
  }
  for (uint64_t& number : run) number += base;
  return run;
}

/// With a width of 0, every step is the first.
OrcRun TakeDeltaRun(std::string_view& bytes, size_t count, int width) {
  const uint64_t first = TakeVarint(bytes);
  const int64_t step = FromZigzag(TakeVarint(bytes));
  OrcRun run = Progression(first, step, count);
  if (width == 0 || count < 2) return run;
  const OrcRun steps = TakePacked(bytes, count - 2, width);
  for (size_t i = 2; i < count; ++i)
    run[i] = step < 0 ? run[i - 1] - steps[i - 2] : run[i - 1] + steps[i - 2];
  return run;
}

OrcRun TakeSecondVersionRun(std::string_view& bytes) {
  enum : uint8_t { kShortRepeat, kDirect, kPatchedBase };
  const int header = TakeByte(bytes);
  if (header >> 6 == kShortRepeat)
    return Progression(TakePacked(bytes, 1, 8 * ((header >> 3) + 1))[0], 0, (header & 7) + 3);
  const int code = (header >> 1) & 31;
  const size_t count = ((header & 1) << 8 | TakeByte(bytes)) + 1;
  if (header >> 6 == kDirect) return TakePacked(bytes, count, kOrcWidths[code]);
  if (header >> 6 == kPatchedBase) return TakePatchedRun(bytes, count, kOrcWidths[code]);
  return TakeDeltaRun(bytes, count, code == 0 ? 0 : kOrcWidths[code]);
}

}  // namespace

uint64_t OrcRuns::Next() {
  if (given_ == run_.size()) {
    std::string_view rest = std::string_view(bytes_).substr(read_);
    run_ = first_version_ ? TakeFirstVersionRun(rest) : TakeSecondVersionRun(rest);
    read_ = bytes_.size() - rest.size();
    given_ = 0;
  }
  return run_[given_++];
}

}  // namespace parshall
