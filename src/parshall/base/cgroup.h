#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <vector>

namespace parshall {

/// The control groups, of version 1 or 2, that a process is in, and all their ancestors.
class ControlGroups {
 public:
  /// This process's groups, by the `proc` and `sys` under `root`; none if those cannot be read.
  explicit ControlGroups(const std::filesystem::path& root = "/");

  /// The tightest limit on memory, if there is one.
  std::optional<int64_t> MemoryBytes() const;
  /// The tightest quota of processor time, in whole cores, rounded up.
  std::optional<int64_t> Cores() const;

 private:
  std::vector<std::filesystem::path> memory_;
  std::vector<std::filesystem::path> cpu_;
};

}  // namespace parshall
