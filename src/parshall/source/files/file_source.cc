#include "parshall/source/files/file_source.h"

#include <arrow/buffer.h>

#include <algorithm>
#include <filesystem>

#include "parshall/base/error.h"
#include "parshall/base/strings.h"
#include "parshall/io/file_system.h"
#include "parshall/io/standard_input.h"
#include "parshall/source/files/merged_column.h"
#include "parshall/source/files/survey.h"
#include "parshall/source/unreadable.h"

namespace parshall {
namespace {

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

 private:
  FileSet set_;
};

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

}  // namespace

const FileSet& FileSetOf(const Source& files) {
  return dynamic_cast<const FileSource&>(files).set();
}

FileSet& FileSetOf(Source& files) { return dynamic_cast<FileSource&>(files).set(); }

std::shared_ptr<Source> OpenFiles(const std::vector<std::string>& paths, const Poll& poll,
                                  const FileRequest& request) {
  return std::make_shared<FileSource>(SurveyFiles(paths, poll, request));
}

bool IsFiles(const Source& source) { return dynamic_cast<const FileSource*>(&source) != nullptr; }

bool HasRecords(const Source& source) { return IsFiles(source) && FileSetOf(source).has_records(); }

std::string HeaderDoubt(const Source& source) {
  return IsFiles(source) ? FileSetOf(source).header_doubt : "";
}

std::shared_ptr<Source> WithSureHeader(std::shared_ptr<Source> source) {
  if (const std::string doubt = HeaderDoubt(*source); !doubt.empty())
    throw Error(ErrorKind::kData, doubt);
  return source;
}

int ScansToOpen(const Source& source) {
  return IsFiles(source) && FileSetOf(source).read_through ? 1 : 0;
}

int64_t FilesLeftOut(const Source& source) {
  return IsFiles(source) ? FileSetOf(source).left_out : 0;
}

std::vector<Shard> ShardsOf(const Source& files) {
  const FileSet& set = FileSetOf(files);
  // A task costs about a tenth of a second, and the driver gets a partial from each.
  constexpr int64_t kMostShards = 2000;
  const int64_t enough_work =
      std::max<int64_t>(set.format <= Format::kOrc ? 1'000'000 : 32 << 20, set.work / kMostShards);
  const size_t enough_files = std::max<size_t>(32, set.files.size() / kMostShards);
  std::vector<Shard> shards;
  int64_t work = 0;
  for (int64_t partition = 0; partition < std::ssize(set.partitions); ++partition) {
    const auto [index, piece] = set.partitions[partition];
    const FileSet::File& file = set.files[index];
    const bool is_new = shards.empty() || work >= enough_work ||
                        (piece == 0 && shards.back().files.size() >= enough_files);
    if (is_new) shards.push_back({.first_partition = partition, .options = set.options});
    Shard& shard = shards.back();
    if (is_new || piece == 0) shard.files.push_back(ForWorkers(file.input, file.reading));
    shard.files.back().pieces.push_back(piece);
    ++shard.partitions;
    work = (is_new ? 0 : work) + file.work_per_piece;
  }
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
