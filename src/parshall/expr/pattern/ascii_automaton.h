#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

namespace parshall {

/// The part of an automaton that ASCII reaches, in a table that fits AVX-512's registers. One
/// instruction then takes a step for 64 texts.
class AsciiAutomaton {
 public:
  static constexpr size_t kLanes = 64;

  /// A bit for each lane.
  struct Outcome {
    uint64_t found = 0;
    /// The texts that are long or not ASCII, for which `found` says nothing.
    uint64_t left = 0;
  };

  /// Made from an Automaton's tables; empty if it is too large, or the processor cannot run it.
  static std::optional<AsciiAutomaton> Of(std::span<const uint32_t> table,
                                          std::span<const uint8_t> accepting);

  Outcome Search(std::span<const std::string_view, kLanes> texts) const;

 private:
  /// Bytes that no state tells apart have one class.
  std::array<uint8_t, 128> classes_{};
  /// A state is the offset of its row, which has the next state for each class.
  std::array<uint8_t, 256> next_{};
  std::array<uint8_t, 256> accepting_{};
};

}  // namespace parshall
