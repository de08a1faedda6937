#pragma once

#include <map>
#include <set>
#include <unordered_map>
#include <vector>

#include "parshall/run/job.h"
#include "parshall/source/source.h"
#include "parshall/state/buffers.h"
#include "parshall/state/keys.h"
#include "parshall/state/segments.h"

namespace parshall {

struct TrackedFile {
  Item item;
  /// The file's row, as this run would keep it.
  KeptRow row;
  /// Something was kept of it as it is now.
  bool is_known = false;
  bool was_read = false;

  bool Matches(const KeptRow& kept) const {
    return kept.stamp == row.stamp && kept.reading == row.reading;
  }
};

/// The totals of one plan over all the files, from what is kept and from what is read for the rest.
class IncrementalScan final : public UnitTotals {
 public:
  /// With `reads_all`, as for a sink, even a file that lacks no measure is read.
  IncrementalScan(const ScanPlan& plan, std::vector<MeasureKey> keys, Segments& segments,
                  std::vector<TrackedFile>& files, bool reads_all);

  const std::vector<Wanted>& wanted() const override { return wanted_; }
  /// The measures for which files that were kept had to be read.
  const std::set<size_t>& new_measures() const { return new_measures_; }

  void Record(size_t unit, Partial partial) override;
  Partial Finish() override;

 private:
  /// A cell for each measure, with no column if it is not kept.
  std::vector<KeptCell> CellsOf(size_t index);
  void FindMissing(size_t index, bool reads_all);
  void MergeUnkept(size_t file, size_t measure, Partial::Slot& slot);
  void Fail(size_t file, size_t measure, const DataError& error);

  std::vector<MeasureKey> keys_;
  Segments& segments_;
  std::vector<TrackedFile>& files_;
  Partial total_;
  std::vector<Wanted> wanted_;
  std::vector<size_t> wanted_files_;
  std::set<size_t> new_measures_;
  /// For each block, the column of each measure.
  std::unordered_map<const KeptBlock*, std::vector<const KeptColumn*>> columns_;
  /// By measure: the first file with an error that is not kept, and the error.
  std::map<size_t, std::pair<size_t, DataError>> failures_;
};

}  // namespace parshall
