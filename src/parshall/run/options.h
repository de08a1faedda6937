#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "parshall/base/value.h"
#include "parshall/source/data.h"

namespace parshall {

struct Progress {
  int64_t rows = 0;
  /// The share that is done, from 0 to 1, where the size of the data is known.
  std::optional<double> share;
};

/// A check's value in an earlier run.
struct PastValue {
  Timestamp time;
  double value = 0;
  /// Names the group, for a check with `by`.
  std::string group{};
};

class SqlEngine;

struct RunOptions {
  /// 0 takes one for each core that the process may use.
  int threads = 0;
  /// Called on the calling thread about 20 times a second. To cancel the run, throw from it.
  std::function<void(const Progress&)> on_progress;
  /// What `now()` and freshness take the time to be. By default, the start of the run.
  std::optional<Timestamp> now{};
  /// The most failing rows that a check shows. With 0, no value of the data is in the report.
  int samples = 3;
  /// Bytes for the keys, groups and rows that checks hold, past which they go to disk. 0 takes
  /// half of the memory that the process may use.
  int64_t memory_limit = 0;
  /// Where keys spill to. By default, the system's folder for temporary files.
  std::string spill_directory{};
  /// The tables that checks name as their `ref`.
  std::map<std::string, Data> references{};
  /// For anomaly checks: the values that make up the baseline of the check with this id.
  std::function<std::vector<PastValue>(const std::string& id)> past{};
  /// Runs the queries of `sql` checks.
  std::shared_ptr<const SqlEngine> sql{};
  /// Saved profiles, as JSON, which a drift check may name in place of a table.
  std::map<std::string, std::string> profiles{};
};

}  // namespace parshall
