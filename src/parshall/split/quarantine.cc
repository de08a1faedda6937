#include "parshall/split/quarantine.h"

#include <arrow/buffer.h>
#include <arrow/record_batch.h>

#include "parshall/base/strings.h"
#include "parshall/run/scheduler.h"
#include "parshall/source/csv_layout.h"
#include "parshall/source/file_format.h"
#include "parshall/source/file_source.h"
#include "parshall/source/parquet_writer.h"
#include "parshall/source/standard_input.h"

namespace parshall {
namespace {

constexpr BySide<Side> kSides = {kFailedSide, kPassedSide};

const std::optional<std::string>& PathOf(const QuarantinePaths& paths, Side side) {
  return side == kPassedSide ? paths.passed : paths.failed;
}

Shard::File FirstFile(const Source& files) {
  if (files.FileOf(0) != kStandardInput) return ShardsOf(files)[0].files[0];  // That would copy it.
  return {.input = {.path = files.FileOf(0), .size = StandardInput()->size(), .named = true}};
}

/// What the path asks for, with those habits of the input on which the meaning of its cells rests.
OutputFormat FormatFor(const std::string& target, const Source& source, const Suite& suite) {
  OutputFormat format = OutputFormat::Of(target);
  if (!IsFiles(source) || source.partitions() == 0) return format;
  const ReadOptions options = suite.read_options() ? *suite.read_options() : ReadOptions();
  const Shard::File file = FirstFile(source);
  const Format read = DetectFormat(file.input, options);
  // Arrow gives Spark's usual timestamps no zone. Written as such, Spark would take them for local.
  format.int96 = read == Format::kParquet && HasOnlyInt96Times(OpenBytes(file.input));
  if (read != Format::kCsv || format.delimiter != ',') return format;
  // 1,250 is a fraction between semicolons, and over a thousand between commas.
  const char delimiter =
      FindCsvTable(file.input, TextBlocks(file.input, options), options).layout.dialect.delimiter;
  const bool converts = ExtensionOf(file.input) == ".tsv" && file.reading.spellings.empty();
  if (!converts && delimiter != 0) format.delimiter = delimiter;
  return format;
}

std::string GateNote(const std::string& target, const Report& report) {
  return Concat(target, " was not written, as the run ",
                report.status == Status::kError ? "had an error" : "failed",
                IsTaken(target) ? ", and still holds what it held before" : "",
                "; a check's tolerance sets how much may be quarantined");
}

}  // namespace

void RequireWritable(const QuarantinePaths& paths, const Data& data, const RunOptions& options) {
  std::vector<std::string> targets;
  for (const Side side : kSides) {
    if (PathOf(paths, side)) targets.push_back(*PathOf(paths, side));
  }
  std::vector<std::string> inputs;
  const auto add = [&](const Data& read) {
    const auto* given = DataAccess::PathsOf(read);
    if (given != nullptr) inputs.insert(inputs.end(), given->begin(), given->end());
  };
  add(data);
  for (const auto& reference : options.references) add(reference.second);
  RequireWritable(targets, paths.overwrite, inputs, paths.keep, PollFor(options));
  for (const std::string& target : targets) OutputFormat::Of(target);
}

FileSink::FileSink(const Destinations& destinations, const RowShape& shape, bool threads) {
  for (const Side side : kSides) {
    if (!destinations[side]) continue;
    columns_[side].emplace(
        shape, side == kFailedSide ? PartColumns::Kind::kMarked : PartColumns::Kind::kPassed,
        destinations[side]->verbatim);
    writers_[side].emplace(*destinations[side], columns_[side]->schema(), threads);
  }
}

std::function<void()> FileSink::Take(const Batch& batch, const Marks& marks,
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

PartFiles FileSink::Close() {
  PartFiles files;
  for (const Side side : kSides) {
    if (writers_[side]) files[side] = writers_[side]->Close();
  }
  return files;
}

Outputs::Outputs(const QuarantinePaths& paths, const Source& source, const Suite& suite,
                 bool threads)
    : overwrite_(paths.overwrite), shape_(RowShape::Of(source, suite)) {
  if (source.schema().empty()) TypeError("data with no columns cannot be written");
  for (const Side side : kSides) {
    const std::optional<std::string>& target = PathOf(paths, side);
    if (!target) continue;
    const OutputFormat format = FormatFor(*target, source, suite);
    destinations_[side] = {
        .target = *target,
        .scratch = outputs_[side].emplace(*target).scratch(),
        .format = format,
        .verbatim = shape_.has_records && format.kind == OutputFormat::Kind::kJsonLines,
        .displaced = side == kFailedSide ? DisplacedName(source.schema()) : ""};
  }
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
  return destinations_[kPassedSide] || destinations_[kFailedSide];
}

Report Outputs::Publish(Routed routed, PartFiles files) {
  Report& report = routed.report;
  for (const Side side : kSides) {
    if (destinations_[side] && files[side].empty()) files[side] = {own_->writer(side).WriteEmpty()};
  }
  for (const Side side : kSides) {
    if (!outputs_[side]) continue;
    Output& output = *outputs_[side];
    if (!destinations_[side]) {
      report.notes.push_back(GateNote(output.target(), report));
      continue;
    }
    destinations_[side]->format.folder ? output.PublishFolder(files[side], overwrite_)
                                       : output.PublishFile(files[side][0], overwrite_);
    const int64_t rows = side == kPassedSide ? routed.tally.passed : routed.tally.failed;
    report.notes.push_back(Concat(Counted(rows, side == kPassedSide ? "passed row" : "failed row"),
                                  rows == 1 ? " was" : " were", " written to ", output.target(),
                                  side == kFailedSide && !routed.unjudged.empty()
                                      ? ", by the checks that had no error"
                                      : ""));
  }
  return std::move(report);
}

}  // namespace parshall
