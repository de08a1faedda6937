#pragma once

#include <vector>

#include "parshall/base/arrow_fwd.h"
#include "parshall/types/vector.h"

namespace parshall {

/// Packs a row's keys into one bigint or binary, so that keys are equal exactly if Spark would
/// group them: nulls together, NaNs together, and 0.0 with -0.0.
class KeyCodec {
 public:
  /// Throws for a type that cannot be a key. With no keys, every row packs to 0.
  explicit KeyCodec(std::vector<Type> types);

  const Type& packed_type() const { return packed_type_; }
  /// The types of the arrays that Unpack gives.
  const std::vector<ArrowTypePtr>& arrow_types() const { return arrow_types_; }

  /// The keys and the result may be dictionaries. The result may refer to the keys' memory.
  VectorPtr Pack(const std::vector<VectorPtr>& keys, int64_t rows) const;
  Arrays Unpack(const Vector& packed) const;

 private:
  std::vector<Type> types_;
  std::vector<ArrowTypePtr> arrow_types_;
  Type packed_type_;
  /// Whether there is one key, which already is a bigint, a double or a binary.
  bool is_plain_ = false;
};

/// The chosen rows of packed keys.
VectorPtr SelectKeys(const VectorPtr& packed, const Type& type, const Bits& rows);

}  // namespace parshall
