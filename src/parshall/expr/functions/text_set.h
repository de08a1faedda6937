#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace parshall {

/// A fixed set of strings. For a few members it finds the only possible one from the length and
/// three bytes, which spares the branches that make a lookup of random short strings slow.
class TextSet {
 public:
  explicit TextSet(std::vector<std::string> members) : members_(std::move(members)) {
    std::ranges::sort(members_);
    members_.erase(std::ranges::unique(members_).begin(), members_.end());
    slots_.assign(std::bit_ceil(std::max<size_t>(256, members_.size() * 4)), kEmpty);
    for (size_t i = 0; i < members_.size(); ++i) {
      size_t slot = Home(members_[i]);
      while (slots_[slot] != kEmpty) slot = (slot + 1) & (slots_.size() - 1);
      slots_[slot] = static_cast<uint32_t>(i);
    }
  }

  bool Contains(std::string_view text) const {
    for (size_t slot = Home(text); slots_[slot] != kEmpty;
         slot = (slot + 1) & (slots_.size() - 1)) {
      if (members_[slots_[slot]] == text) return true;
    }
    return false;
  }

 private:
  static constexpr uint32_t kEmpty = ~uint32_t{0};
  static constexpr size_t kFew = 32;

  size_t Home(std::string_view text) const {
    if (members_.size() > kFew) return std::hash<std::string_view>()(text) & (slots_.size() - 1);
    if (text.empty()) return 0;
    const auto byte = [&](size_t at) { return uint64_t{static_cast<unsigned char>(text[at])}; };
    const uint64_t key =
        text.size() << 24 | byte(0) << 16 | byte(text.size() / 2) << 8 | byte(text.size() - 1);
    return (key * 0x9E3779B97F4A7C15) >> 56;
  }

  std::vector<std::string> members_;
  std::vector<uint32_t> slots_;
};

}  // namespace parshall
