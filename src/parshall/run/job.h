#pragma once

// A job is one pass over a source: a plan, the units to read, and perhaps a sink for the rows.
// Checks, state, quarantine and profiles make jobs, and an executor runs them.

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "parshall/run/partial.h"
#include "parshall/source/source.h"

namespace parshall {

/// The keys that are wanted of a table which foreign keys name.
struct ReferencePlan {
  ReferencePlan(std::shared_ptr<const Source> opened, int64_t now)
      : source(std::move(opened)), plan(now) {}

  std::shared_ptr<const Source> source;
  ScanPlan plan;
  /// For each of the plan's measures, the job's measure that the keys are for.
  std::vector<size_t> targets;

  void Deliver(const Partial& scanned, Partial& totals) const;
};

/// What a job computes.
class JobPlan {
 public:
  /// What a worker makes the same plan from.
  struct Recipe {
    enum class Kind : uint8_t { kSuite, kProfile };
    Kind kind = Kind::kSuite;
    /// The source's schema, from SchemaToBytes.
    std::string schema;
    std::string settings;
  };

  virtual ~JobPlan() = default;
  virtual const ScanPlan& scan() const = 0;
  virtual Recipe recipe() const = 0;

  /// Keys are counted after the scan, once those of the references have joined them.
  virtual const std::map<std::string, ReferencePlan>& references() const;
  virtual void ReadReferences(Partial& /*totals*/) const {}
  virtual void CountKeys(Partial& /*totals*/) const {}
};

/// Narrows a job to some units, each of which is read for some measures and has its own total.
class UnitTotals {
 public:
  struct Wanted {
    Unit unit;
    /// The unit's measures, ascending. The plan's other measures stay at zero.
    std::vector<size_t> measures;
  };

  virtual ~UnitTotals() = default;
  /// The units in the order of their partitions. None is empty.
  virtual const std::vector<Wanted>& wanted() const = 0;
  /// Gets the total of each wanted unit once, in any order, and never two at a time.
  virtual void Record(size_t unit, Partial partial) = 0;
  /// The job's totals.
  virtual Partial Finish() = 0;
};

/// Takes a job's rows on their way to the plan.
class Sink {
 public:
  virtual ~Sink() = default;
  /// In this process: the source to read, in order from `first_partition` and with no gap.
  virtual std::shared_ptr<const Source> Tap(std::shared_ptr<const Source> source,
                                            int64_t first_partition) = 0;
  /// On a cluster, workers make sinks of their own from the recipe, and send back receipts.
  virtual std::string recipe() const = 0;
  virtual void AddReceipt(std::string_view receipt) = 0;
};

struct Job {
  const JobPlan& plan;
  std::shared_ptr<const Source> source;
  /// Without units, every partition is read for every measure.
  UnitTotals* units = nullptr;
  Sink* sink = nullptr;
  /// Whether the cluster's own aggregates may stand in for the library's tasks.
  bool may_push_down = true;
};

struct JobResult {
  /// The totals' keys have been counted.
  Partial totals;
  /// How often the data was read.
  int64_t scans = 1;
  /// Whether the totals' count of rows is known.
  bool is_counted = true;
};

struct Executor {
  enum class Kind : uint8_t {
    kThreads,
    /// A cluster whose workers read the source's units.
    kRemoteUnits,
    /// A cluster that holds the rows, as a Spark DataFrame does. The source has only their schema.
    kRemoteRows,
  };

  std::function<JobResult(const Job&)> execute;
  Kind kind = Kind::kThreads;
};

}  // namespace parshall
