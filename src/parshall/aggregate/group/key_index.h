#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "parshall/types/vector.h"

namespace parshall {

/// Numbers packed keys in the order in which they first come. Null is a key like any other.
class KeyIndex {
 public:
  static std::unique_ptr<KeyIndex> For(const Type& packed_type);
  virtual ~KeyIndex() = default;

  /// Gives each row its key's number.
  virtual void Assign(const Vector& keys, std::vector<uint32_t>* groups) = 0;
  /// The keys last until the next Assign.
  virtual Vector Keys(int64_t first, int64_t count) const = 0;
  virtual void Reserve(int64_t keys) = 0;

  virtual int64_t size() const = 0;
  virtual int64_t Bytes() const = 0;
};

}  // namespace parshall
