// No pattern gets an automaton, so each goes to Arrow's RE2 kernel.

#include <stdexcept>

#include "parshall/expr/pattern/automaton.h"

namespace parshall {

std::optional<Automaton> Automaton::Compile(const PatternNode&) { return std::nullopt; }

Bits Automaton::Search(std::span<const std::string_view>) const {
  throw std::logic_error("there is no automaton");
}

}  // namespace parshall
