#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "parshall/base/data_error.h"
#include "parshall/run/scan_plan.h"

namespace parshall {

/// A plan's buffers over some rows. The plan must outlive it.
class Partial {
 public:
  /// A partial over no rows.
  explicit Partial(const ScanPlan& plan);

  struct Slot {
    /// The buffer holds one group.
    std::unique_ptr<Buffers> buffer;
    /// Why the measure has no value. The other measures go on.
    std::optional<DataError> error;
    /// Within one partition, which of two errors came first.
    int64_t error_row = 0;
  };

  int64_t rows = 0;
  /// One slot for each measure.
  std::vector<Slot> slots;

  void Merge(const Partial& other);
  /// Throws the measure's error if it has one.
  Buffers& BufferOf(size_t measure) const;

  /// For another process that has made the same plan: a checksum, then an Arrow IPC stream of one
  /// row with a struct for each measure.
  std::string Serialize() const;
  /// Throws if the bytes are damaged or come from another plan.
  static Partial Deserialize(const ScanPlan& plan, std::string_view bytes);

 private:
  const ScanPlan* plan_;
};

}  // namespace parshall
