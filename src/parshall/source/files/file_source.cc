#include "parshall/source/files/file_source.h"

#include <arrow/buffer.h>

#include <algorithm>
#include <filesystem>
#include <set>

#include "parshall/aggregate/buffer_bytes.h"
#include "parshall/base/error.h"
#include "parshall/base/strings.h"
#include "parshall/io/file_system.h"
#include "parshall/io/standard_input.h"
#include "parshall/source/files/merged_column.h"
#include "parshall/source/files/survey.h"
#include "parshall/source/unreadable.h"

namespace parshall {
namespace {

Shard::File ForWorkers(const InputFile& input, const FileReading& reading) {
  Shard::File file{.input = input, .reading = reading};
  if (input.path == kStandardInput) {
    constexpr int64_t kMostBytes = 128 << 20;
    if (input.size > kMostBytes) {
      throw Error(ErrorKind::kData,
                  "standard input is over 128 MB, too much to send to Spark's "
                  "workers; save it where they can read it");
    }
    file.bytes = StandardInput()->ToString();
  } else if (!IsRemote(input.path)) {
    file.input.path = std::filesystem::absolute(input.path);
  }
  return file;
}

class FileSource final : public Source {
 public:
  explicit FileSource(FileSet set) : set_(std::move(set)) {}

  const FileSet& set() const { return set_; }
  FileSet& set() { return set_; }

  const Schema& schema() const override { return set_.schema; }
  std::shared_ptr<arrow::DataType> arrow_type(int column) const override {
    return set_.columns[column].arrow_type;
  }
  int64_t partitions() const override { return std::ssize(set_.partitions); }
  std::string FileOf(int64_t partition) const override { return set_.FileAt(partition).input.path; }
  int64_t work() const override { return set_.work; }
  std::vector<std::string> notes() const override { return set_.notes; }
  std::string SchemaCaveat() const override {
    if (!set_.partial) return {};
    return "JSON fields are taken from the first 1 MB of each file; one that first appears later "
           "is not known";
  }
  std::string Describe() const override {
    return Concat(
        Counted(std::ssize(set_.files), Concat(FormatName(set_.format), " file")),
        set_.left_out == 0 ? "" : Concat(" (where rules out ", Grouped(set_.left_out), " more)"));
  }

  std::optional<ColumnFacts> Facts(int64_t partition, int column) const override {
    const FileSet::File& file = set_.FileAt(partition);
    const int index = file.IndexOf(column);
    if (index < 0 || set_.columns[column].from_folders) return std::nullopt;
    return file.data->Facts(set_.PartitionAt(partition).piece, index);
  }

  std::unique_ptr<PartitionReader> Open(int64_t partition,
                                        const std::vector<int>& columns) const override {
    RequireReadable(set_.schema, columns);
    return WithMergedFields(set_.Open(partition, columns), set_.schema, columns);
  }

  int scans_to_open() const override { return set_.read_through ? 1 : 0; }
  int64_t pruned() const override { return set_.left_out; }

  std::vector<Unit> Units() const override {
    // A task costs about a tenth of a second, and the driver gets a partial from each.
    constexpr int64_t kMostUnits = 2000;
    const int64_t enough_work = std::max<int64_t>(
        set_.format <= Format::kOrc ? 1'000'000 : 32 << 20, set_.work / kMostUnits);
    const size_t enough_files = std::max<size_t>(32, set_.files.size() / kMostUnits);
    std::vector<Unit> units;
    int64_t work = 0;
    size_t files = 0;
    for (int64_t partition = 0; partition < partitions(); ++partition) {
      const auto [file, piece] = set_.partitions[partition];
      if (units.empty() || work >= enough_work || (piece == 0 && files >= enough_files)) {
        units.push_back({.first_partition = partition});
        work = 0;
        files = 0;
      }
      if (files == 0 || piece == 0) ++files;
      ++units.back().partitions;
      work += set_.files[file].work_per_piece;
    }
    return units;
  }

  std::string Save(const Unit& unit) const override {
    std::string bytes;
    internal::WriteBytes(ShardOf(unit), bytes);
    return SavedUnit(kFilesKind, bytes);
  }

  Shard ShardOf(const Unit& unit) const {
    Shard shard{unit.first_partition, unit.partitions, {}, set_.options};
    for (int64_t i = 0; i < unit.partitions; ++i) {
      const auto [file, piece] = set_.PartitionAt(unit.first_partition + i);
      if (i == 0 || piece == 0)
        shard.files.push_back(ForWorkers(set_.files[file].input, set_.files[file].reading));
      shard.files.back().pieces.push_back(piece);
    }
    return shard;
  }

 private:
  FileSet set_;
};

/// A column that the `source:` block names and the data lacks.
std::optional<std::string> UnknownColumn(const CellOptions& cells, const Schema& schema) {
  std::set<std::string> named;
  for (const auto& entry : cells.types) named.insert(entry.first);
  for (const auto& entry : cells.date_formats) named.insert(entry.first);
  for (const std::string& name : named) {
    if (!FindField(schema, name)) return name;
  }
  return std::nullopt;
}

void RequireHeader(const FileSet& set, const OpenRequest& request) {
  if (set.header_doubt.empty() || request.trusts_header) return;
  // A suite that names columns, and finds them all, bears the header out.
  const HasNamedColumns& fits = request.has_named_columns;
  if (!fits || fits({}) || !fits(Names(set.schema)))
    throw Error(ErrorKind::kData, set.header_doubt);
}

class FileOpener final : public Opener {
 public:
  FileOpener(std::vector<std::string> paths, std::string settings, ReadOptions options)
      : paths_(std::move(paths)), settings_(std::move(settings)), options_(std::move(options)) {}

  std::shared_ptr<Source> Open(const OpenRequest& request) const override {
    const ReadOptions& options = request.options ? *request.options : options_;
    if (!settings_.empty() && Fingerprint(options) != Fingerprint(options_))
      TypeError("data that is checked takes its settings from the suite; give them to ReadWith");
    FileSet set = SurveyFiles(paths_, options, request);
    const std::optional<std::string> unknown =
        request.options ? UnknownColumn(options.cells, set.schema) : std::nullopt;
    if (unknown && set.partial && !request.all_fields) {
      OpenRequest deeper = request;
      deeper.all_fields = true;
      return Open(deeper);
    }
    RequireHeader(set, request);
    if (unknown && !set.partitions.empty()) {
      TypeError(Concat("the suite's source names the column ", Quoted(*unknown),
                       ", which the data lacks", Suggestion(*unknown, Names(set.schema))));
    }
    return std::make_shared<FileSource>(std::move(set));
  }

  std::vector<std::string> paths() const override { return paths_; }
  std::string settings() const override { return settings_; }
  bool has_items() const override { return std::ranges::count(paths_, kStandardInput) == 0; }

 private:
  std::vector<std::string> paths_;
  std::string settings_;
  ReadOptions options_;
};

}  // namespace

const FileSet& FileSetOf(const Source& files) {
  return dynamic_cast<const FileSource&>(files).set();
}

FileSet& FileSetOf(Source& files) { return dynamic_cast<FileSource&>(files).set(); }

Data DataOfFiles(std::vector<std::string> paths, std::string settings, ReadOptions options) {
  return Data(
      std::make_shared<FileOpener>(std::move(paths), std::move(settings), std::move(options)));
}

std::shared_ptr<Source> OpenFileUnit(std::string_view bytes, const Schema& schema) {
  return OpenShard(internal::Read<Shard>(bytes), schema);
}

bool IsFiles(const Source& source) { return dynamic_cast<const FileSource*>(&source) != nullptr; }

bool HasRecords(const Source& source) { return IsFiles(source) && FileSetOf(source).has_records(); }

int ScansToOpen(const Source& source) {
  return IsFiles(source) && FileSetOf(source).read_through ? 1 : 0;
}

int64_t FilesLeftOut(const Source& source) {
  return IsFiles(source) ? FileSetOf(source).left_out : 0;
}

std::vector<Shard> ShardsOf(const Source& files) {
  std::vector<Shard> shards;
  for (const Unit& unit : files.Units())
    shards.push_back(dynamic_cast<const FileSource&>(files).ShardOf(unit));
  return shards;
}

std::shared_ptr<Source> OpenShard(const Shard& shard, const Schema& schema) {
  FileSet set{.options = shard.options, .first_partition = shard.first_partition, .schema = schema};
  set.columns.resize(schema.size());
  for (const auto& folder : shard.files[0].input.partition_values) {
    set.columns[FindField(schema, folder.first).value_or(0)].from_folders = true;
  }
  for (const Shard::File& part : shard.files) {
    if (part.input.path == kStandardInput) AdoptStandardInput(part.bytes);
    set.format = DetectFormat(part.input, set.options);
    FileSet::File& file =
        set.files.emplace_back(FileSet::File{.input = part.input, .reading = part.reading});
    file.data = set.MakeFile(file);
    file.data->Inspect();
    for (const int piece : part.pieces) set.partitions.push_back({set.files.size() - 1, piece});
  }
  return std::make_shared<FileSource>(std::move(set));
}

}  // namespace parshall
