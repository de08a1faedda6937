#pragma once

// The two stages of users' aggregators, for an engine that has its own exchange. Not part of the
// API.

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "parshall/aggregate/udaf.h"
#include "parshall/base/export.h"

namespace parshall::internal {

/// The PARTIAL stage. A group is known by its first row, so that no key has to be sent back.
class PARSHALL_EXPORT Combiner {
 public:
  struct Call {
    Udaf udaf;
    std::string name;
    /// For each argument, its name or nothing.
    std::vector<std::string> labels;
    bool has_filter = false;
  };

  /// A batch has the keys, and then for each call its arguments and, if it has one, its filter.
  Combiner(const arrow::Schema& schema, int keys, const std::vector<Call>& calls);
  ~Combiner();

  void Reduce(const arrow::RecordBatch& given);

  /// For each group, the number of its first row among all that were reduced. They ascend.
  ArrayPtr FirstRows() const;
  /// For each call, some groups' buffers.
  Arrays Save(int64_t first, int64_t count);
  int64_t Bytes();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// An empty array of the type that Combiner::Save gives.
PARSHALL_EXPORT ArrayPtr NoBuffers(const Udaf& udaf);

/// The FINAL stage: merges each buffer into its group, and gives the results of `count` groups.
/// `groups` is a uint32 array without nulls.
PARSHALL_EXPORT ArrayPtr FinishBuffers(const Udaf& udaf, const std::string& name,
                                       const ArrayPtr& saved, const ArrayPtr& groups,
                                       int64_t count);

}  // namespace parshall::internal
