#pragma once

// Stored sketches are made of these, so they must never change.

#define XXH_INLINE_ALL
#include <arrow/vendored/xxhash.h>

#include <cstdint>
#include <string_view>

namespace parshall {

/// The finaliser of SplitMix64: every bit of the input reaches every bit of the output, and no two
/// inputs collide.
inline uint64_t Mix(uint64_t value) {
  value += 0x9E3779B97F4A7C15;
  value = (value ^ (value >> 30)) * 0xBF58476D1CE4E5B9;
  value = (value ^ (value >> 27)) * 0x94D049BB133111EB;
  return value ^ (value >> 31);
}

inline uint64_t HashText(std::string_view text) { return XXH3_64bits(text.data(), text.size()); }

}  // namespace parshall
