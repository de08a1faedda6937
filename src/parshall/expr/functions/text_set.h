#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "parshall/types/vector.h"

namespace parshall {

/// A fixed set of strings. Among a few members it finds the only possible one without a branch on
/// the text, as those are what makes a lookup of random short strings slow.
class TextSet {
 public:
  explicit TextSet(std::vector<std::string> members);

  /// The rows whose text is a member, valid or not.
  Bits Find(const Vector& texts) const;

 private:
  /// A text's first 16 bytes, and zeros after its end.
  using Head = std::array<uint64_t, 2>;

  /// The only member that a text with its place can be, unless that is unsure.
  struct Guess {
    Head head{};
    size_t size = SIZE_MAX;
    bool is_unsure = false;
  };

  size_t Home(Text text) const;
  bool Contains(Text text) const;

  std::vector<std::string> members_;
  std::vector<uint32_t> slots_;
  std::vector<Guess> guesses_;
};

}  // namespace parshall
