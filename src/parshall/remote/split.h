#pragma once

// A split whose rows another scheduler reads. Not part of the API: this is for the Python package's
// use of Spark.

#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "parshall/remote/remote.h"
#include "parshall/split/split.h"

namespace parshall::internal {

/// Has a RemoteRouter of these orders route each shard, and gives what Finish gave in place of each
/// partial. The scan's plan is empty if nothing is to be measured on the way.
using RouteRemotely =
    std::function<RemoteResult(const RemoteScan& scan, const std::string& orders)>;

/// What a mark says of its row. One outside the suite's `where` is in no part.
enum class Placement : uint8_t { kClean, kWarned, kFailed, kOutside };

/// For the caller, who holds the rows, to make the parts of.
struct RemoteParts {
  Report report;
  /// As in Parts.
  std::string doubt;
  /// The columns of the failed and the warned rows.
  std::vector<std::string> marked_names;
  /// How many of the first columns the passed rows have.
  int passed_columns = 0;
  /// Of a frame: what marks its rows; empty if all are clean.
  std::string orders;
};

PARSHALL_EXPORT Report QuarantineOnFiles(const Suite& suite, const Data& files,
                                         const QuarantinePaths& paths, const RunRemotely& run,
                                         const RouteRemotely& route, const RunOptions& options);
/// The rows of the last call of `route` are the ones that count.
PARSHALL_EXPORT RemoteParts SplitOnFiles(const Suite& suite, const Data& files,
                                         const RunRemotely& run, const RouteRemotely& route,
                                         const RunOptions& options);
/// The frame must give the same rows each time.
PARSHALL_EXPORT RemoteParts SplitOnFrame(const Suite& suite, const arrow::Schema& schema,
                                         const RunRemotely& run, const RunOptions& options);

/// A worker's side. One thread uses it at a time.
class PARSHALL_EXPORT RemoteRouter {
 public:
  RemoteRouter(Suite suite, std::string_view orders);
  ~RemoteRouter();
  RemoteRouter(const RemoteRouter&) = delete;
  RemoteRouter& operator=(const RemoteRouter&) = delete;

  /// The columns that Mark must be given, in this order.
  const std::vector<int>& columns() const;
  /// For each row, a struct of its Placement and the ids that it broke.
  ArrayPtr Mark(const Arrays& columns, int64_t rows) const;

  /// Writes the shard's rows where the orders say, or else keeps them for NextKept. `task`, unless
  /// it is null, measures them on the way.
  void Route(std::string_view shard, RemoteTask* task);
  /// What the driver must know of that, with the task's partial.
  std::string Finish(RemoteTask* task);
  /// Unchanged rows with their marks as a last column; null after the last.
  BatchPtr NextKept();
  /// Without the marks.
  std::shared_ptr<arrow::Schema> unchanged() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace parshall::internal
