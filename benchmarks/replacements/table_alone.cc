// No automaton gets an AVX-512 form, as on a processor without it.

#include <stdexcept>
#include <tuple>

#include "parshall/expr/pattern/ascii_automaton.h"

namespace parshall {

std::optional<AsciiAutomaton> AsciiAutomaton::Of(std::span<const uint32_t>,
                                                 std::span<const uint8_t>) {
  return std::nullopt;
}

AsciiAutomaton::Outcome AsciiAutomaton::Search(std::span<const std::string_view, kLanes>) const {
  std::ignore = std::tie(classes_, next_, accepting_);
  throw std::logic_error("there is no AVX-512 automaton");
}

}  // namespace parshall
