#pragma once

// The passed and the failed rows as files.

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "parshall/quarantine/output.h"
#include "parshall/quarantine/part_columns.h"
#include "parshall/quarantine/part_writer.h"
#include "parshall/quarantine/row_writer.h"
#include "parshall/split/split.h"

namespace parshall {

/// Indexed by Side. The failed rows are first, so that they are there when the passed appear.
template <class T>
using BySide = std::array<T, 2>;
enum Side : uint8_t { kFailedSide, kPassedSide };

using Destinations = BySide<std::optional<Destination>>;
/// Names in the hidden folders, in the order of their rows.
using PartFiles = BySide<std::vector<std::string>>;

inline bool AnyOf(const Destinations& destinations) {
  return destinations[kFailedSide] || destinations[kPassedSide];
}

/// Refuses paths that must not be written. It reads no data.
void RequireWritable(const QuarantinePaths& paths, const Data& data, const RunOptions& options);

bool WritesOnlyJsonLines(const QuarantinePaths& paths);

/// Writes one attempt's rows. They stay hidden unless Outputs::Publish is given their names.
class FileWriter final : public RowWriter {
 public:
  FileWriter(const Destinations& destinations, const RowShape& shape, bool threads);

  std::function<void()> Take(const Batch& batch, const Marks& marks,
                             const RowMarker& marker) override;
  std::vector<int> columns() const override;
  PartWriter& writer(size_t side) { return *writers_[side]; }
  PartFiles Close();

 private:
  BySide<std::optional<PartColumns>> columns_;
  BySide<std::optional<PartWriter>> writers_;
};

/// The two outputs of a run, from before its scan until they are published.
class Outputs {
 public:
  /// Throws if the source's columns cannot be written there.
  Outputs(const QuarantinePaths& paths, const Source& source, const Suite& suite, bool threads,
          const Poll& poll);

  const RowShape& shape() const { return shape_; }
  const Destinations& destinations() const { return destinations_; }
  /// The destinations for several writers at once, which cannot share a single file.
  Destinations ForWorkers() const;
  /// Joins what the workers wrote for a single file.
  PartFiles Joined(PartFiles files, const Poll& poll);

  /// Drops the passed rows if the run failed. Returns whether anything is left to write.
  bool Gate(const Report& report);
  /// Adds notes that say what was written and what was not. `any_unjudged` is set if some row check
  /// had an error.
  void Publish(const RoutedRows& routed, PartFiles files, bool any_unjudged, Report* report);

 private:
  bool overwrite_;
  /// How often the data was read for its types.
  int scans_ = 0;
  RowShape shape_;
  BySide<std::optional<Output>> outputs_;
  Destinations destinations_;
  std::optional<FileWriter> own_;
};

}  // namespace parshall
