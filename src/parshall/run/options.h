#pragma once

#include <cstdint>
#include <functional>
#include <optional>

namespace parshall {

struct Progress {
  int64_t rows = 0;
  /// From 0 to 1, where the size of the data is known.
  std::optional<double> share;
};

struct RunOptions {
  /// 0 takes the size of Arrow's thread pool, which is the number of cores.
  int threads = 0;
  /// Called on the calling thread about 20 times a second. To cancel the run, throw from it.
  std::function<void(const Progress&)> on_progress;
};

}  // namespace parshall
