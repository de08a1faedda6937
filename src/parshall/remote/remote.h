#pragma once

// A suite whose scan another scheduler runs. Its workers plan the same suite, run the same task,
// and send partials back as bytes. Not part of the API: this is for the Python package's use of
// Spark.

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "parshall/base/export.h"
#include "parshall/check/runner.h"

namespace parshall {
class Keeper;
}  // namespace parshall

namespace parshall::internal {

struct RemoteScan {
  /// For RemoteTask.
  std::string plan;
  /// Of files: one for each partial, and the number of tasks to share them among.
  std::vector<std::string> shards;
  int64_t tasks = 0;
  /// Of a frame: those that a task must be given, in this order.
  std::vector<int> columns;
  /// Of a frame, if Spark can compute it all by itself: see SparkQuery.
  std::vector<std::string> spark_columns;
  std::vector<std::string> spark_aggregates;
  std::vector<std::string> spark_cases;

  /// Tasks give parcels of keys, and those of one bucket must then meet in one task.
  bool holds_keys = false;
  /// Those of the tables that foreign keys name, as far as they can be read here.
  std::vector<std::pair<int, std::string>> parcels;
  /// The columns that AddReference takes of each of those tables.
  std::map<std::string, std::vector<int>> reference_columns;
};

struct RemoteResult {
  /// The times that the data was read.
  int64_t scans = 1;
  /// One for each task, in order.
  std::vector<std::string> partials;
  /// In place of those: the row of the Spark aggregates.
  BatchPtr aggregates;
  /// Of the tasks that read other tables or counted keys.
  std::vector<std::string> key_partials;
};

using RunRemotely = std::function<RemoteResult(const RemoteScan&)>;

PARSHALL_EXPORT Report RunOnFiles(const Suite& suite, const Data& files, const RunRemotely& run,
                                  const RunOptions& options, Keeper* keeper);
/// Each classic check is taken to read the frame once, and must do so by its own means.
PARSHALL_EXPORT Report RunOnFrame(const Suite& suite, const arrow::Schema& schema,
                                  const RunRemotely& run, const RunOptions& options,
                                  Keeper* keeper);
/// The scan that RunOnFrame will ask for.
PARSHALL_EXPORT RemoteScan PlanFrame(const Suite& suite, const arrow::Schema& schema,
                                     const RunOptions& options);

/// All that a scan's `spark_cases` can hold.
PARSHALL_EXPORT std::vector<std::string> ListedSparkCases();

/// A worker's side. One thread uses it at a time.
class PARSHALL_EXPORT RemoteTask {
 public:
  RemoteTask(Suite suite, std::string_view plan);
  ~RemoteTask();
  RemoteTask(const RemoteTask&) = delete;
  RemoteTask& operator=(const RemoteTask&) = delete;

  void AddShard(std::string_view shard);
  void AddPartitions(const Source& source, int64_t first, int64_t count);
  /// The scan's columns of some rows.
  void AddRows(const Arrays& columns, int64_t rows);
  void AddPartial(std::string_view partial);

  void AddReference(const std::string& table, const Arrays& columns, int64_t rows);
  /// Takes out the keys that have been added: see KeyParcels.
  std::optional<std::pair<int, std::string>> NextParcel();
  void AddParcel(std::string_view parcel);
  /// When all the parcels of its buckets have been added.
  void CountKeys();

  /// The partial of all that has been added, after which it starts again.
  std::string Take();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace parshall::internal
