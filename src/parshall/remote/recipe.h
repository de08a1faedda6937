#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "parshall/aggregate/buffer_bytes.h"
#include "parshall/types/type.h"

namespace parshall::internal {

/// What a worker needs, beside the suite, to make the driver's plan.
struct PlanRecipe {
  struct Number {
    Kind kind;
    int precision;
    int scale;
  };

  struct Settings {
    int64_t now = 0;
    int samples = 0;
    int64_t memory_limit = 0;
    std::string spill_directory;
    bool keep_failing_keys = false;
  };

  Settings settings;
  std::string schema;
  std::map<std::string, std::string> reference_schemas;
  /// If there are any, it is a second scan, of these checks alone.
  std::map<size_t, std::map<uint64_t, Number>> widenings;
};

template <class T>
std::string BytesOf(const T& value) {
  std::string bytes;
  WriteBytes(value, bytes);
  return bytes;
}

}  // namespace parshall::internal
