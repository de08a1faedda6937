#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "parshall/expr/pattern/automaton.h"
#include "parshall/expr/pattern/pattern.h"
#include "parshall/types/vector.h"

namespace parshall {

/// Finds a Java pattern in texts: with an Automaton where one fits, and otherwise with RE2.
class Matcher {
 public:
  enum class Engine : uint8_t { kFastest, kRe2 };

  /// Throws if the pattern is wrong or cannot be translated.
  explicit Matcher(std::string_view java_pattern, Engine engine = Engine::kFastest);

  /// The valid rows in which the pattern is found.
  Bits Search(const Vector& texts) const;
  bool uses_automaton() const { return automaton_.has_value(); }

 private:
  Bits SearchWhole(const Vector& texts) const;

  bool has_dollar_;
  std::optional<Automaton> automaton_;
  std::string re2_;
};

}  // namespace parshall
