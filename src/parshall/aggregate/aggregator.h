#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>

#include "parshall/aggregate/rows.h"
#include "parshall/base/arrow_fwd.h"

namespace parshall {

/// What a file's footer says exactly about one column of one partition.
struct ColumnFacts {
  int64_t rows = 0;
  int64_t nulls = 0;
  /// The least and the greatest value, for the types laid out as int64.
  std::optional<std::pair<int64_t, int64_t>> range;
};

/// For each row, the number of its group.
using GroupIds = std::span<const uint32_t>;

/// An aggregator's running state: one buffer for each group. Rows and merges come in any order, so
/// merging must be associative and commutative, with the zero its identity.
class Buffers {
 public:
  virtual ~Buffers() = default;

  /// Adds zeros up to this many groups.
  virtual void Resize(int64_t groups) = 0;
  /// With no `groups`, every row belongs to the first.
  virtual void Reduce(Rows& rows, GroupIds groups) = 0;
  /// Folds a whole partition into the first group without its rows. Returns false, having done
  /// nothing, if the facts about the measure's `footer_column` are not enough.
  virtual bool ReduceFacts(const ColumnFacts& /*facts*/) { return false; }

  /// Some groups' buffers as an Arrow struct.
  virtual ArrayPtr Save(int64_t first, int64_t count) = 0;
  virtual void Merge(const ArrayPtr& saved, GroupIds groups) = 0;
  /// Merges the first group of `other`, which the same aggregator made, into the first group.
  virtual void MergeFirst(Buffers& other);

  /// An estimate of their memory.
  virtual int64_t Bytes() = 0;
};

/// Makes buffers for no group. It has no state of its own, so threads share it.
using Aggregator = std::function<std::unique_ptr<Buffers>()>;

/// The folds whose buffers follow from plain statistics, which another engine may compute.
enum class Statistic : uint8_t {
  kNone,
  kCount,
  kCountIf,
  kExtremes,
  kSummary,
  kVerdicts,
  kVerdictsFailingNulls
};

/// An aggregator over given arguments: one thing that a scan computes.
struct Measure {
  /// Names the fold and its settings. Measures with equal names, arguments and filters are one.
  std::string name;
  Aggregator aggregator;
  Exprs args;
  const Expr* filter = nullptr;
  /// An argument by which the aggregator itself leaves rows out, as `filter` would.
  const Expr* guard = nullptr;
  /// The column whose facts may stand in for the rows.
  std::optional<int> footer_column;
  /// Whether its buffer holds every key or row that it has seen, and so grows with the data.
  bool holds_keys = false;
  Statistic statistic = Statistic::kNone;
};

/// A call such as avg(x). The last step stands apart from the aggregator so that calls can share a
/// buffer: sum, avg and stddev of a column read it once.
struct AggregateCall {
  Measure measure;
  Type type;
  /// The results of `count` groups from `first` on, as TypeToArrow(type).
  std::function<ArrayPtr(Buffers&, int64_t first, int64_t count)> finish;
};

/// The result of the first group.
Vector FinishFirst(const AggregateCall& call, Buffers& buffers);

/// An array of `value(row)` for each row.
ArrayPtr ScalarsToArrow(const Type& type, int64_t rows,
                        const std::function<Scalar(int64_t)>& value);

}  // namespace parshall
