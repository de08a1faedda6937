#pragma once

#include <arrow/io/type_fwd.h>

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "parshall/base/arrow_fwd.h"
#include "parshall/base/bits.h"
#include "parshall/source/orc/footer.h"
#include "parshall/source/orc/runs.h"

namespace parshall {

/// Gives a stripe's dates and timestamps as their writer meant them.
///
/// Arrow gives a timestamp as nanoseconds on the writer's clock. Those end in 2262, and name two
/// instants when summer time ends. So Arrow is asked only for the stored seconds, by
/// OrcFooter::WithBareSeconds, and the zone and the fractions are read here.
class OrcTimes {
 public:
  OrcTimes(OrcFooter footer, std::shared_ptr<arrow::io::RandomAccessFile> file, int stripe);

  const OrcFooter& footer() const { return footer_; }
  /// Whether some of the file's fields must be read from WithBareSeconds.
  bool NeedsBareSeconds(const std::vector<int>& fields) const;
  /// Takes each batch of one of the file's fields, in order. An empty one gives the type.
  ArrayPtr Mend(int field, const ArrayPtr& array);

 private:
  std::vector<uint64_t> LeavesOf(int field) const;
  bool IsDecodedHere(uint64_t column) const;
  ArrayPtr MendLeaf(uint64_t column, const ArrayPtr& leaf, const Bits& filled);
  ArrowTypePtr TimestampType(uint64_t column) const;
  /// Times from stored seconds, in nanoseconds if `fine` and otherwise in microseconds.
  std::vector<int64_t> Decode(uint64_t column, const std::vector<int64_t>& stored, bool fine);
  void ToWritersClock(std::vector<int64_t>& micros) const;
  OrcRuns& FractionsOf(uint64_t column);

  OrcFooter footer_;
  std::shared_ptr<arrow::io::RandomAccessFile> file_;
  int stripe_;
  std::optional<OrcStripeFooter> stripe_footer_;
  std::map<uint64_t, OrcRuns> fractions_;
};

}  // namespace parshall
