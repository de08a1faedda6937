#include "parshall/quarantine/quarantine.h"

#include <arrow/record_batch.h>

#include <algorithm>

#include "parshall/base/strings.h"
#include "parshall/quarantine/cell_forms.h"
#include "parshall/quarantine/fitness.h"
#include "parshall/run/scheduler.h"
#include "parshall/source/files/write_guard.h"
#include "parshall/source/opener.h"
#include "parshall/source/stored_form.h"

namespace parshall {
namespace {

constexpr BySide<Side> kSides = {kFailedSide, kPassedSide};

const std::optional<std::string>& PathOf(const QuarantinePaths& paths, Side side) {
  return side == kPassedSide ? paths.passed : paths.failed;
}

std::string DisplacedKey(const Source& source) {
  Schema keys = source.schema();
  // Rows that were not looked at may have it.
  if (!source.SchemaCaveat().empty()) keys.push_back({.name = kFailedChecks});
  return DisplacedName(keys);
}

/// Whether the data is empty without the suite's leave. Its parts would then say nothing, in place
/// of those of a run that had rows.
bool IsUnexpectedlyEmpty(const Report& report, const RoutedRows& routed) {
  return report.rows == 0 && report.status != Status::kPassed && routed.passed + routed.failed == 0;
}

std::string GateNote(const std::string& target, const Report& report, bool empty) {
  const char* reason = report.status == Status::kError ? "had an error" : "failed";
  return Concat(target, " was not written, as the run ", empty ? "had no rows" : reason,
                IsTaken(target) ? ", and still holds what it held before" : "",
                empty ? "" : "; a check's tolerance sets how much may be quarantined");
}

}  // namespace

void RequireWritable(const QuarantinePaths& paths, const Data& data, const RunOptions& options) {
  std::vector<internal::WrittenPath> targets;
  for (const Side side : kSides) {
    const std::optional<std::string>& target = PathOf(paths, side);
    if (!target) continue;
    RequireOutputPath(*target);
    targets.push_back({*target, OutputFormat::Of(*target).folder});
  }
  std::vector<std::string> inputs;
  const auto add = [&](const Data& read) {
    for (std::string& path : read.opener().paths()) inputs.push_back(std::move(path));
  };
  add(data);
  for (const auto& reference : options.references) add(reference.second);
  internal::RequireApart(targets, inputs, paths.keep, PollFor(options));
  for (const auto& [path, folder] : targets) RequireRoom(path, folder, paths.overwrite);
}

bool WritesOnlyJsonLines(const QuarantinePaths& paths) {
  return std::ranges::all_of(kSides, [&](Side side) {
    const std::optional<std::string>& target = PathOf(paths, side);
    return !target || OutputFormat::Of(*target).kind == OutputFormat::Kind::kJsonLines;
  });
}

FileWriter::FileWriter(const Destinations& destinations, const RowShape& shape, bool threads) {
  for (const Side side : kSides) {
    if (!destinations[side]) continue;
    columns_[side].emplace(
        shape, side == kFailedSide ? PartColumns::Kind::kMarked : PartColumns::Kind::kPassed,
        destinations[side]->records.has_value(), destinations[side]->instants,
        destinations[side]->cells);
    writers_[side].emplace(*destinations[side], columns_[side]->schema(), threads);
  }
}

std::vector<int> FileWriter::columns() const {
  std::vector<int> all;
  for (const std::optional<PartColumns>& part : columns_) {
    if (part) all.insert(all.end(), part->places().begin(), part->places().end());
  }
  return all;
}

std::function<void()> FileWriter::Take(const Batch& batch, const Marks& marks,
                                       const RowMarker& marker) {
  BySide<BatchPtr> rows;
  if (writers_[kPassedSide] && marks.passed.Any()) {
    rows[kPassedSide] = columns_[kPassedSide]->Select(batch, marks.passed);
  }
  if (writers_[kFailedSide] && marks.failed.Any()) {
    rows[kFailedSide] =
        columns_[kFailedSide]->Select(batch, marks.failed, marker.IdsOf(marks, marks.failed));
  }
  return [this, rows] {
    for (const Side side : kSides) {
      if (rows[side]) writers_[side]->Write(*rows[side]);
    }
  };
}

PartFiles FileWriter::Close() {
  PartFiles files;
  for (const Side side : kSides) {
    if (writers_[side]) files[side] = writers_[side]->Close();
  }
  return files;
}

Outputs::Outputs(const QuarantinePaths& paths, const Source& source, const Suite& suite,
                 bool threads, const Poll& poll)
    : overwrite_(paths.overwrite), shape_(RowShape::Of(source, suite)) {
  if (source.schema().empty()) TypeError("data with no columns cannot be written");
  const ReadOptions options = suite.read_options() ? *suite.read_options() : ReadOptions();
  const Int96Times int96 = source.stored_form().int96;
  std::optional<FittingTypes> types;
  for (const Side side : kSides) {
    const std::optional<std::string>& target = PathOf(paths, side);
    if (!target) continue;
    Destination& destination = destinations_[side].emplace(
        Destination{.target = *target, .format = OutputFormat::Of(*target)});
    OutputFormat& format = destination.format;
    format.disarms_formulas = side == kFailedSide;
    // Arrow gives Spark's usual timestamps no zone. Written so, Spark would take them for local.
    format.int96 = format.kind == OutputFormat::Kind::kParquet && int96.alone;
    if (!format.int96) destination.instants = int96.columns;
    if (shape_.has_records && format.kind == OutputFormat::Kind::kJsonLines) {
      destination.records = {.respelled = static_cast<int>(shape_.respelled.size()),
                             .null_values = options.cells.null_values,
                             .displaced = side == kFailedSide ? DisplacedKey(source) : ""};
    } else {
      RequireFaithfulColumns(source, /*in_memory=*/false);
    }
    RequireFewKeys(source, destination.records ? shape_.respelled.size() : source.schema().size());
    destination.scratch = outputs_[side].emplace(*target).scratch();
    if (destination.records) continue;
    if (!types && format.kind != OutputFormat::Kind::kCsv) types = source.FindFittingTypes(poll);
    destination.cells =
        CellFormsFor(source, types.value_or(FittingTypes()), format, side == kPassedSide);
  }
  scans_ = types ? 1 : 0;
  own_.emplace(destinations_, shape_, threads);
}

Destinations Outputs::ForWorkers() const {
  Destinations destinations = destinations_;
  for (std::optional<Destination>& destination : destinations) {
    if (!destination || destination->format.folder) continue;
    destination->format.kind = OutputFormat::Kind::kRelay;
  }
  return destinations;
}

PartFiles Outputs::Joined(PartFiles files, const Poll& poll) {
  for (const Side side : kSides) {
    if (!destinations_[side] || destinations_[side]->format.folder) continue;
    for (const std::string& name : files[side]) {
      poll();
      own_->writer(side).Relay(name);
    }
    files[side] = own_->writer(side).Close();
  }
  return files;
}

bool Outputs::Gate(const Report& report) {
  if (report.status >= Status::kFailed) destinations_[kPassedSide].reset();
  return AnyOf(destinations_);
}

void Outputs::Publish(const RoutedRows& routed, PartFiles files, bool any_unjudged,
                      Report* report) {
  report->scans += scans_;
  const bool empty = IsUnexpectedlyEmpty(*report, routed);
  if (empty) destinations_ = {};
  for (const Side side : kSides) {
    if (!destinations_[side]) continue;
    if (files[side].empty()) files[side] = {own_->writer(side).WriteEmpty()};
    // So that neither is published if the other has been taken during the run.
    RequireRoom(destinations_[side]->target, destinations_[side]->format.folder, overwrite_);
  }
  for (const Side side : kSides) {
    if (!outputs_[side]) continue;
    Output& output = *outputs_[side];
    if (!destinations_[side]) {
      report->notes.push_back(GateNote(output.target(), *report, empty));
      continue;
    }
    destinations_[side]->format.folder ? output.PublishFolder(files[side], overwrite_)
                                       : output.PublishFile(files[side][0], overwrite_);
    const int64_t rows = side == kPassedSide ? routed.passed : routed.failed;
    report->notes.push_back(
        Concat(Counted(rows, side == kPassedSide ? "passed row" : "failed row"),
               rows == 1 ? " was" : " were", " written to ", output.target(),
               side == kFailedSide && any_unjudged ? ", by the checks that had no error" : ""));
  }
}

}  // namespace parshall
