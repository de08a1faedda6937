#include "parshall/source/file_source.h"

#include <arrow/array/array_dict.h>
#include <arrow/array/util.h>
#include <arrow/scalar.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <set>

#include "parshall/base/arrow_status.h"
#include "parshall/base/strings.h"
#include "parshall/source/file_format.h"

namespace parshall {
namespace {

/// A column that a file does not store: a folder's value, or null.
using Filler = std::optional<std::string>;

ArrayPtr Fill(const Filler& value, int64_t rows) {
  if (!value) return std::make_shared<arrow::NullArray>(rows)->data();
  // As a dictionary of one entry, it is parsed and tested once.
  return arrow::DictionaryArray(arrow::dictionary(arrow::int8(), arrow::utf8()),
                                Unwrap(arrow::MakeArrayFromScalar(arrow::Int8Scalar(0), rows)),
                                Unwrap(arrow::MakeArrayFromScalar(arrow::StringScalar(*value), 1)))
      .data();
}

/// An Arrow type that holds the values of both.
std::shared_ptr<arrow::DataType> Promote(const std::shared_ptr<arrow::DataType>& a,
                                         const std::shared_ptr<arrow::DataType>& b) {
  if (a->Equals(*b)) return a;
  const auto plain = [](const std::shared_ptr<arrow::DataType>& type) {
    const auto* dictionary = dynamic_cast<const arrow::DictionaryType*>(type.get());
    return arrow::field("", dictionary != nullptr ? dictionary->value_type() : type);
  };
  const auto merged = plain(a)->MergeWith(plain(b), arrow::Field::MergeOptions::Permissive());
  return merged.ValueOr(plain(a))->type();
}

class FillingReader final : public PartitionReader {
 public:
  FillingReader(std::unique_ptr<PartitionReader> stored, std::map<int64_t, Filler> fillers)
      : stored_(std::move(stored)), fillers_(std::move(fillers)) {}

  std::optional<Batch> Next() override {
    std::optional<Batch> batch = stored_->Next();
    if (!batch) return batch;
    for (const auto& [position, value] : fillers_) {
      batch->columns.insert(batch->columns.begin() + position, Fill(value, batch->rows));
    }
    return batch;
  }

 private:
  std::unique_ptr<PartitionReader> stored_;
  std::map<int64_t, Filler> fillers_;
};

class FileSource final : public Source {
 public:
  FileSource(const std::vector<std::string>& paths, const Poll& poll, Inspection inspection) {
    std::vector<InputFile> inputs = ListFiles(paths, poll, &notes_);
    const auto footers = MakeFooterCache();
    const bool only_empty =
        std::ranges::all_of(inputs, [](auto& input) { return input.size == 0; });
    for (InputFile& input : inputs) {
      poll();
      const Format format = DetectFormat(input);
      // Spark writes an empty text file for a partition with no rows.
      if (input.size == 0 && !only_empty && format >= Format::kCsv && !IsNamedAsCompressed(input)) {
        Note(input, "this file has no bytes, and is taken to have no rows");
        continue;
      }
      if (files_.empty()) format_ = format;
      if (format != format_) {
        throw Error(ErrorKind::kData,
                    Concat(input.path, " is ", FormatName(format), ", but ", files_[0].input.path,
                           " is ", FormatName(format_), "; one run reads one format"));
      }
      File& file = files_.emplace_back(File{.input = std::move(input)});
      file.data = MakeFile(file.input, footers);
      FileContents contents = file.data->Inspect();
      if (inspection == Inspection::kAllRows) file.data->InspectAllRows(&contents, poll);
      Add(file, contents);
    }
    for (size_t i = 0; i < schema_.size(); ++i) {
      if (columns_[i].arrow_type) continue;
      const Guess& guess = columns_[i].guess;
      schema_[i].type = inspection == Inspection::kAllRows ? guess.ToExactType() : guess.ToType();
    }
    NoteMissingColumns();
    AddPartitionColumns();
  }

  FileSource(const Shard& shard, const Schema& schema) : first_partition_(shard.first_partition) {
    std::map<std::string, int> uses;
    for (const Field& field : schema) ColumnFor(field.name, uses[field.name]++);
    schema_ = schema;
    for (const auto& folder : shard.files[0].input.partition_values) {
      columns_[ColumnFor(folder.first, 0)].from_folders = true;
    }
    const auto footers = MakeFooterCache();
    for (const Shard::File& part : shard.files) {
      format_ = DetectFormat(part.input);
      File& file =
          files_.emplace_back(File{.input = part.input, .data = MakeFile(part.input, footers)});
      Place(file, file.data->Inspect());
      for (const int piece : part.pieces) partitions_.push_back({files_.size() - 1, piece});
    }
  }

  std::vector<Shard> Shards() const {
    // A task costs about a tenth of a second, and the driver gets a partial from each.
    constexpr int64_t kMostShards = 2000;
    const int64_t enough_work =
        std::max<int64_t>(format_ == Format::kParquet ? 1'000'000 : 32 << 20, work_ / kMostShards);
    const size_t enough_files = std::max<size_t>(32, files_.size() / kMostShards);
    std::vector<Shard> shards;
    int64_t work = 0;
    for (int64_t partition = 0; partition < partitions(); ++partition) {
      const auto [index, piece] = partitions_[partition];
      const File& file = files_[index];
      const bool is_new = shards.empty() || work >= enough_work ||
                          (piece == 0 && shards.back().files.size() >= enough_files);
      if (is_new) shards.push_back({.first_partition = partition});
      Shard& shard = shards.back();
      if (is_new || piece == 0) {
        shard.files.push_back({file.input, {}});
        shard.files.back().input.path = std::filesystem::absolute(file.input.path);
      }
      shard.files.back().pieces.push_back(piece);
      ++shard.partitions;
      work = (is_new ? 0 : work) + file.work_per_piece;
    }
    return shards;
  }

  const Schema& schema() const override { return schema_; }
  std::shared_ptr<arrow::DataType> arrow_type(int column) const override {
    return columns_[column].arrow_type;
  }
  int64_t partitions() const override { return std::ssize(partitions_); }
  std::string FileOf(int64_t partition) const override { return FileAt(partition).input.path; }
  int64_t work() const override { return work_; }
  std::vector<std::string> notes() const override { return notes_; }
  std::string SchemaCaveat() const override {
    if (!partial_) return {};
    return "JSON fields are taken from the first 1 MB of each file; one that first appears later "
           "is not known";
  }
  std::string Describe() const override {
    return Counted(std::ssize(files_), Concat(FormatName(format_), " file"));
  }

  std::optional<ColumnFacts> Facts(int64_t partition, int column) const override {
    const File& file = FileAt(partition);
    const int index = file.IndexOf(column);
    if (index < 0 || columns_[column].from_folders) return std::nullopt;
    return file.data->Facts(PartitionAt(partition).piece, index);
  }

  std::unique_ptr<PartitionReader> Open(int64_t partition,
                                        const std::vector<int>& columns) const override {
    const File& file = FileAt(partition);
    std::vector<DataFile::Column> stored;
    std::map<int64_t, Filler> fillers;
    for (int64_t position = 0; position < std::ssize(columns); ++position) {
      const int column = columns[position];
      const std::string& name = schema_[column].name;
      if (columns_[column].from_folders) {
        const auto& values = file.input.partition_values;
        fillers[position] =
            std::ranges::find(values, name, [](auto& entry) { return entry.first; })->second;
      } else if (file.IndexOf(column) < 0 && !file.data->has_open_schema()) {
        fillers[position] = std::nullopt;
      } else {
        stored.push_back({.name = name, .index = file.IndexOf(column)});
      }
    }
    return std::make_unique<FillingReader>(file.data->Open(PartitionAt(partition).piece, stored),
                                           std::move(fillers));
  }

 private:
  struct File {
    InputFile input;
    std::unique_ptr<DataFile> data;
    /// For each column of the source, its index in this file or -1.
    std::vector<int> indices;
    int64_t work_per_piece = 0;
    int IndexOf(int column) const { return column < std::ssize(indices) ? indices[column] : -1; }
  };
  struct Column {
    std::shared_ptr<arrow::DataType> arrow_type;
    /// The file that the type is from.
    std::string path;
    Guess guess;
    bool from_folders = false;
  };
  struct Partition {
    size_t file;
    int piece;
  };

  const Partition& PartitionAt(int64_t partition) const {
    return partitions_[partition - first_partition_];
  }
  const File& FileAt(int64_t partition) const { return files_[PartitionAt(partition).file]; }

  std::unique_ptr<DataFile> MakeFile(const InputFile& input,
                                     const std::shared_ptr<FooterCache>& footers) const {
    if (format_ == Format::kParquet) return ParquetFile(input, footers);
    if (format_ == Format::kIpc) return IpcFile(input);
    return format_ == Format::kCsv ? CsvFile(input) : JsonLinesFile(input);
  }

  /// A file may use a name twice; its second use is another column.
  int ColumnFor(const std::string& name, int occurrence) {
    const auto [found, added] = positions_.try_emplace({name, occurrence}, std::ssize(schema_));
    if (added) {
      schema_.push_back({.name = name});
      columns_.emplace_back();
    }
    return found->second;
  }

  /// Gives the source's column for each of the file's, which are all typed or all text.
  std::vector<int> Place(File& file, const FileContents& contents) {
    std::map<std::string, int> uses;
    std::vector<int> columns;
    const auto place = [&](const std::string& name) {
      columns.push_back(ColumnFor(name, uses[name]++));
    };
    for (const auto& field : contents.fields) place(field->name());
    for (const Guess& member : contents.guess.members) place(member.name);
    file.indices.assign(schema_.size(), -1);
    for (int index = 0; index < std::ssize(columns); ++index) file.indices[columns[index]] = index;
    return columns;
  }

  void Add(File& file, const FileContents& contents) {
    const std::vector<int> columns = Place(file, contents);
    for (size_t i = 0; i < contents.fields.size(); ++i) {
      Unify(columns[i], contents.fields[i]->type(), file.input.path);
    }
    for (size_t i = 0; i < contents.guess.members.size(); ++i) {
      columns_[columns[i]].guess.Merge(contents.guess.members[i]);
    }
    file.work_per_piece = (contents.work + contents.pieces - 1) / std::max(contents.pieces, 1);
    for (int piece = 0; piece < contents.pieces; ++piece)
      partitions_.push_back({files_.size() - 1, piece});
    work_ += contents.work;
    partial_ = partial_ || contents.partial;
    for (const std::string& note : contents.notes) Note(file.input, note);
  }

  /// Once for the dataset, not once for each of its files.
  void Note(const InputFile& file, const std::string& note) {
    if (noted_.insert(note).second) notes_.push_back(Concat(file.path, ": ", note));
  }

  /// Files may differ in width and layout, but not in meaning.
  void Unify(int index, const std::shared_ptr<arrow::DataType>& arrow_type,
             const std::string& path) {
    Column& column = columns_[index];
    Type& known = schema_[index].type;
    const Type type = TypeFromArrow(*arrow_type);
    const bool alike = type == known || type.is(Kind::kNull) || known.is(Kind::kNull) ||
                       (type.is_integer() && known.is_integer()) ||
                       (type.is_floating() && known.is_floating());
    if (!alike) {
      throw Error(ErrorKind::kData,
                  Concat("the column ", Quoted(schema_[index].name), " is ", known.ToString(),
                         " in ", column.path, ", but ", type.ToString(), " in ", path));
    }
    const bool wider = !column.arrow_type || type.kind > known.kind;
    column.arrow_type = column.arrow_type ? Promote(column.arrow_type, arrow_type) : arrow_type;
    if (!wider) return;
    known = type;
    column.path = path;
  }

  void NoteMissingColumns() {
    for (int column = 0; column < std::ssize(schema_); ++column) {
      const auto lacks = [&](const File& file) {
        return file.IndexOf(column) < 0 && !file.data->has_open_schema();
      };
      const auto first = std::ranges::find_if(files_, lacks);
      if (first == files_.end()) continue;
      notes_.push_back(Concat("the column ", Quoted(schema_[column].name), " is missing from ",
                              Counted(std::ranges::count_if(files_, lacks), "file"), ", such as ",
                              first->input.path, ", and is null there"));
    }
  }

  /// As in Spark, a folder's value takes the place of a stored column of that name.
  void AddPartitionColumns() {
    const auto keys = [](const File& file) {
      std::vector<std::string> names;
      names.reserve(file.input.partition_values.size());
      for (const auto& entry : file.input.partition_values) names.push_back(entry.first);
      return names;
    };
    const std::vector<std::string> names = keys(files_[0]);
    std::vector<CellCounts> cells(names.size());
    for (const File& file : files_) {
      if (keys(file) != names) {
        throw Error(ErrorKind::kData, Concat(files_[0].input.path, " and ", file.input.path,
                                             " do not lie in the same kinds of key=value folders"));
      }
      for (size_t i = 0; i < names.size(); ++i) {
        const Filler& value = file.input.partition_values[i].second;
        if (!value) continue;
        const CellShape shape = ShapeOf(*value);
        cells[i].Add(shape == CellShape::kPaddedInteger ? CellShape::kInteger : shape);  // month=01
      }
    }
    for (size_t i = 0; i < names.size(); ++i) {
      const int column = ColumnFor(names[i], 0);
      columns_[column] = {.from_folders = true};
      schema_[column].type = cells[i].Unanimous();
      schema_[column].type.guessed = true;
    }
  }

  Format format_ = Format::kParquet;
  std::vector<File> files_;
  std::vector<Partition> partitions_;
  int64_t first_partition_ = 0;
  Schema schema_;
  std::vector<Column> columns_;
  std::map<std::pair<std::string, int>, int> positions_;
  int64_t work_ = 0;
  bool partial_ = false;
  std::vector<std::string> notes_;
  std::set<std::string> noted_;
};

}  // namespace

std::shared_ptr<Source> OpenFiles(const std::vector<std::string>& paths, const Poll& poll,
                                  Inspection inspection) {
  return std::make_shared<FileSource>(paths, poll, inspection);
}

std::vector<Shard> ShardsOf(const Source& files) {
  return dynamic_cast<const FileSource&>(files).Shards();
}

std::shared_ptr<Source> OpenShard(const Shard& shard, const Schema& schema) {
  return std::make_shared<FileSource>(shard, schema);
}

}  // namespace parshall
