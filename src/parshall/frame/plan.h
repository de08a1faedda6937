#pragma once

// A frame is a chain of steps. For an action they become stages, which give batches when pulled.

#include <arrow/type_fwd.h>

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "parshall/accumulate/tally.h"
#include "parshall/base/arrow_fwd.h"
#include "parshall/types/type.h"

namespace parshall {

class Action;

/// Some rows on their way through a plan. There is always at least one.
struct FrameBatch {
  int64_t rows = 0;
  /// Null where nothing wants the column. Its Arrow type may be any that conforms to the plan's.
  Arrays columns;
  /// Where a row came from. Unset if the rows were computed.
  std::function<std::string(int64_t row)> place;
};

inline constexpr int64_t kAnyRows = INT64_MAX;

/// Gives a partition's next batch. `enough` says that no more rows than that will be used, so that
/// no UDF need see more.
using Pull = std::function<std::optional<FrameBatch>(int64_t enough)>;

struct Stage {
  int64_t partitions = 0;
  /// Starts an attempt.
  std::function<Pull(int64_t partition)> open;
  /// Several threads may pull from one attempt, if the order of the rows does not matter.
  bool shareable = false;

  /// The same partitions, with `change(batch)` done to each batch, which keeps its rows.
  template <class Change>
  Stage Map(const Change& change) const {
    return {partitions,
            [change, open = open](int64_t partition) -> Pull {
              return [change, pull = open(partition)](int64_t enough) {
                std::optional<FrameBatch> batch = pull(enough);
                if (batch) change(*batch);
                return batch;
              };
            },
            shareable};
  }
};

/// Positions of columns.
using Wanted = std::set<int>;
Wanted AllOf(size_t columns);

class Step {
 public:
  virtual ~Step() = default;

  /// Lines for a person, the last to run first.
  virtual std::vector<std::string> Describe() const = 0;
  /// What it needs of its input to give the `wanted` columns.
  virtual Wanted Needs(const Wanted& wanted) const = 0;
  /// A step that needs all of its input, as a grouping does, runs it now. The step outlives the
  /// stage.
  virtual Stage Start(Action& action, Stage input, const Wanted& wanted) const = 0;

  /// Set if it calls a UDF, and so may add to accumulators: those that the UDF is seen to hold.
  virtual std::optional<internal::Tallies> Accumulators() const { return std::nullopt; }
};

using StepPtr = std::shared_ptr<const Step>;

struct Plan {
  std::vector<StepPtr> steps;
  /// The columns of the last step's batches.
  arrow::FieldVector fields;
  /// The problems of the columns that are still a text file's, by their positions.
  std::map<size_t, std::shared_ptr<const ColumnProblem>> problems;

  std::string Describe() const;
};

/// A batch of all the fields' columns, in exactly their types.
BatchPtr ToRecordBatch(const FrameBatch& batch, const std::shared_ptr<arrow::Schema>& schema);

}  // namespace parshall
