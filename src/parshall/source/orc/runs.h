#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

namespace parshall {

/// A stream of unsigned integers in either version of ORC's run-length encoding.
class OrcRuns {
 public:
  OrcRuns(std::string bytes, bool first_version)
      : bytes_(std::move(bytes)), first_version_(first_version) {}

  uint64_t Next();

 private:
  std::string bytes_;
  bool first_version_;
  size_t read_ = 0;
  std::vector<uint64_t> run_;
  size_t given_ = 0;
};

}  // namespace parshall
