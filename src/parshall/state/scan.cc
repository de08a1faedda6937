#include "parshall/state/scan.h"

#include <algorithm>

#include "parshall/run/reference_slots.h"

namespace parshall {
namespace {

/// Neighbours in one column merge at once, and a table lists its files in any order. The first
/// error stays the first.
void InStoredOrder(std::vector<KeptCell>& cells) {
  const auto end =
      std::ranges::find_if(cells, [](auto& cell) { return cell.column->holds_errors; });
  std::unordered_map<const KeptColumn*, size_t> ranks;
  for (const KeptCell& cell : cells) ranks.try_emplace(cell.column, ranks.size());
  std::sort(cells.begin(), end, [&](const KeptCell& a, const KeptCell& b) {
    return a.column == b.column ? a.row < b.row : ranks.at(a.column) < ranks.at(b.column);
  });
}

}  // namespace

IncrementalScan::IncrementalScan(const ScanPlan& plan, std::vector<MeasureKey> keys,
                                 Segments& segments, std::vector<TrackedFile>& files,
                                 bool reads_all)
    : keys_(std::move(keys)), segments_(segments), files_(files), total_(plan) {
  // A key with neither a text nor an obstacle asks nothing of any file.
  for (size_t measure = 0; measure < keys_.size(); ++measure) {
    if (IsOfReference(plan.measures()[measure])) keys_[measure] = {};
  }
  for (size_t file = 0; file < files_.size(); ++file) FindMissing(file, reads_all);
}

void IncrementalScan::Record(size_t unit, Partial partial) {
  const size_t index = wanted_files_[unit];
  TrackedFile& file = files_[index];
  file.was_read = true;
  file.row.rows = partial.rows;
  std::vector<KeptColumn> columns;
  for (const size_t measure : wanted_[unit].measures) {
    Partial::Slot& slot = partial.slots[measure];
    if (keys_[measure].text.empty()) {
      MergeUnkept(index, measure, slot);
      continue;
    }
    KeptColumn column = SaveSlot(keys_[measure], slot);
    // Data fails the same way each time, which a user's code need not.
    if (column.holds_errors && keys_[measure].is_users) {
      Fail(index, measure, *slot.error);
    } else {
      columns.push_back(std::move(column));
    }
  }
  if (!columns.empty() || !file.is_known) segments_.Add(OneRowBlock(file.row, std::move(columns)));
  file.is_known = true;
}

Partial IncrementalScan::Finish() {
  std::vector<std::vector<KeptCell>> cells(keys_.size());
  for (size_t file = 0; file < files_.size(); ++file) {
    total_.rows += std::max<int64_t>(files_[file].row.rows, 0);
    const std::vector<KeptCell> own = CellsOf(file);
    for (size_t measure = 0; measure < keys_.size(); ++measure) {
      const auto failure = failures_.find(measure);
      if (failure != failures_.end() && failure->second.first <= file) continue;
      if (own[measure].column != nullptr) {
        cells[measure].push_back(own[measure]);
      } else if (!keys_[measure].text.empty()) {
        throw Error(ErrorKind::kInternal, files_[file].row.label + " was never reported");
      }
    }
  }
  for (size_t measure = 0; measure < keys_.size(); ++measure) {
    InStoredOrder(cells[measure]);
    MergeCells(cells[measure], total_.slots[measure]);
  }
  for (const auto& [measure, failure] : failures_) {
    if (!total_.slots[measure].error) total_.slots[measure].error = failure.second;
  }
  return std::move(total_);
}

std::vector<KeptCell> IncrementalScan::CellsOf(size_t index) {
  const TrackedFile& file = files_[index];
  std::vector<KeptCell> cells(keys_.size());
  for (const Segments::Ref& ref : segments_.RowsOf(file.row.name)) {
    if (!file.Matches(ref.row())) continue;
    const auto [columns, is_new] = columns_.try_emplace(ref.block);
    for (size_t i = 0; is_new && i < keys_.size(); ++i) {
      columns->second.push_back(keys_[i].In(*ref.block));
    }
    const SampleOrigin where{static_cast<int64_t>(index), ref.row().label, file.row.label};
    for (size_t i = 0; i < keys_.size(); ++i) {
      if (cells[i].column == nullptr) cells[i] = {columns->second[i], ref.index, where};
    }
  }
  return cells;
}

void IncrementalScan::FindMissing(size_t index, bool reads_all) {
  const TrackedFile& file = files_[index];
  Wanted unit{file.item.unit, {}};
  const std::vector<KeptCell> cells = CellsOf(index);
  for (size_t measure = 0; measure < keys_.size(); ++measure) {
    if (cells[measure].column != nullptr) continue;
    if (keys_[measure].text.empty() && keys_[measure].obstacle.empty()) continue;
    unit.measures.push_back(measure);
    if (file.is_known && !keys_[measure].text.empty()) new_measures_.insert(measure);
  }
  if (!reads_all && unit.measures.empty() && file.row.rows >= 0) return;
  wanted_.push_back(std::move(unit));
  wanted_files_.push_back(index);
}

void IncrementalScan::MergeUnkept(size_t file, size_t measure, Partial::Slot& slot) {
  try {
    if (!slot.error) return total_.slots[measure].buffer->MergeFirst(*slot.buffer);
    Fail(file, measure, *slot.error);
  } catch (const UserError& error) {
    Fail(file, measure, DataError(error.what()));
  }
}

void IncrementalScan::Fail(size_t file, size_t measure, const DataError& error) {
  auto& first = failures_.try_emplace(measure, file, error).first->second;
  if (file < first.first) first = {file, error};
}

}  // namespace parshall
