#include "parshall/expr/pattern/ascii_automaton.h"

#include <algorithm>
#include <map>
#include <vector>

#include "parshall/base/bit_kernels.h"

#if defined(__x86_64__)
#include <immintrin.h>
#define PARSHALL_VBMI __attribute__((target("avx512f,avx512bw,avx512vbmi,bmi2")))
#endif

namespace parshall {
namespace {

#if defined(__x86_64__)

constexpr size_t kLongestInLane = 64;
using Staged = std::array<std::array<char, kLongestInLane>, AsciiAutomaton::kLanes>;

PARSHALL_VBMI PARSHALL_INLINE __m512i FromTable128(const uint8_t* table, __m512i places) {
  return _mm512_permutex2var_epi8(_mm512_loadu_si512(table), places,
                                  _mm512_loadu_si512(table + 64));
}

PARSHALL_VBMI PARSHALL_INLINE __m512i FromTable256(const uint8_t* table, __m512i places) {
  return _mm512_mask_blend_epi8(_mm512_movepi8_mask(places), FromTable128(table, places),
                                FromTable128(table + 128, places));
}

/// Each of the 16 `steps` gets one byte of every text, from the byte `first` on.
PARSHALL_VBMI PARSHALL_INLINE void Transpose(const Staged& texts, size_t first, __m512i* steps) {
#pragma GCC unroll 16
  for (size_t i = 0; i < 16; ++i) {
    steps[i] = _mm512_setzero_si512();
#pragma GCC unroll 4
    for (size_t quarter = 0; quarter < 4; ++quarter) {
      const auto* bytes = reinterpret_cast<const __m128i*>(&texts[16 * quarter + i][first]);
      steps[i] = _mm512_mask_broadcast_i32x4(steps[i], 15 << 4 * quarter, _mm_load_si128(bytes));
    }
  }
#pragma GCC unroll 4
  for (int round = 0; round < 4; ++round) {
    __m512i mixed[16];
#pragma GCC unroll 8
    for (size_t i = 0; i < 8; ++i) {
      mixed[2 * i] = _mm512_unpacklo_epi8(steps[i], steps[i + 8]);
      mixed[2 * i + 1] = _mm512_unpackhi_epi8(steps[i], steps[i + 8]);
    }
#pragma GCC unroll 16
    for (size_t i = 0; i < 16; ++i) steps[i] = mixed[i];
  }
}

PARSHALL_VBMI AsciiAutomaton::Outcome SearchLanes(const std::string_view* texts,
                                                  const uint8_t* classes, const uint8_t* next,
                                                  const uint8_t* accepting) {
  alignas(64) Staged staged;
  alignas(64) std::array<uint8_t, AsciiAutomaton::kLanes> sizes;
  uint64_t left = 0;
  size_t longest = 0;
  for (size_t lane = 0; lane < sizes.size(); ++lane) {
    size_t size = texts[lane].size();
    if (size > kLongestInLane) [[unlikely]] {
      left |= uint64_t{1} << lane;
      size = 0;
    }
    // A masked load touches no byte past the text.
    _mm512_store_si512(staged[lane].data(),
                       _mm512_maskz_loadu_epi8(_bzhi_u64(~uint64_t{0}, size), texts[lane].data()));
    sizes[lane] = size;
    longest = std::max(longest, size);
  }
  __m512i remaining = _mm512_load_si512(sizes.data());
  __m512i states = _mm512_setzero_si512();
  __m512i any_byte = _mm512_setzero_si512();
  for (size_t first = 0; first < longest; first += 16) {
    __m512i steps[16];
    Transpose(staged, first, steps);
#pragma GCC unroll 16
    for (size_t i = 0; i < 16; ++i) {
      if (first + i >= longest) break;
      any_byte = _mm512_or_si512(any_byte, steps[i]);
      const __m512i places = _mm512_add_epi8(states, FromTable128(classes, steps[i]));
      states = _mm512_mask_mov_epi8(states, _mm512_test_epi8_mask(remaining, remaining),
                                    FromTable256(next, places));
      remaining = _mm512_subs_epu8(remaining, _mm512_set1_epi8(1));
    }
  }
  const __m512i accepted = FromTable256(accepting, states);
  return {_mm512_test_epi8_mask(accepted, accepted), left | _mm512_movepi8_mask(any_byte)};
}

#else

AsciiAutomaton::Outcome SearchLanes(const std::string_view*, const uint8_t*, const uint8_t*,
                                    const uint8_t*) {
  return {0, ~uint64_t{0}};
}

#endif

}  // namespace

std::optional<AsciiAutomaton> AsciiAutomaton::Of(std::span<const uint32_t> table,
                                                 std::span<const uint8_t> accepting) {
  if (BestSimd() < Simd::kAvx512) return std::nullopt;
  AsciiAutomaton part;
  std::vector<uint32_t> reached = {0};
  // For each byte, where it leads from each state that is reached.
  std::vector<std::vector<size_t>> targets(part.classes_.size());
  for (size_t state = 0; state < reached.size(); ++state) {
    if (reached.size() > part.next_.size()) return std::nullopt;
    for (size_t byte = 0; byte < targets.size(); ++byte) {
      const uint32_t target = table[reached[state] + byte];
      targets[byte].push_back(std::ranges::find(reached, target) - reached.begin());
      if (targets[byte].back() == reached.size()) reached.push_back(target);
    }
  }
  std::map<std::vector<size_t>, size_t> classes;
  for (size_t byte = 0; byte < targets.size(); ++byte) {
    part.classes_[byte] = classes.emplace(targets[byte], classes.size()).first->second;
  }
  const size_t width = classes.size();
  if (reached.size() * width > part.next_.size()) return std::nullopt;
  for (size_t state = 0; state < reached.size(); ++state) {
    part.accepting_[state * width] = accepting[reached[state] / 256];
    for (const auto& [leads, number] : classes) {
      part.next_[state * width + number] = leads[state] * width;
    }
  }
  return part;
}

AsciiAutomaton::Outcome AsciiAutomaton::Search(
    std::span<const std::string_view, kLanes> texts) const {
  return SearchLanes(texts.data(), classes_.data(), next_.data(), accepting_.data());
}

}  // namespace parshall
