#include "parshall/source/file_source.h"

#include <arrow/buffer.h>
#include <arrow/type.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <numeric>
#include <set>

#include "parshall/base/arrow_status.h"
#include "parshall/base/strings.h"
#include "parshall/expr/lower_name.h"
#include "parshall/source/arranging_reader.h"
#include "parshall/source/dataset_spellings.h"
#include "parshall/source/encoding.h"
#include "parshall/source/file_format.h"
#include "parshall/source/file_system.h"
#include "parshall/source/standard_input.h"
#include "parshall/source/text_blocks.h"

namespace parshall {
namespace {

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
  FileSource(const std::vector<std::string>& paths, const Poll& poll, const FileRequest& request)
      : options_(request.options), memo_(request.memo) {
    const std::vector<InputFile> inputs = WithoutEmptyFiles(ListFiles(paths, poll, &notes_));
    const Schema folders = PartitionSchema(inputs, options_);
    const Bits chosen = ChosenFiles(inputs, folders, request.choose);
    int64_t left_out = std::ssize(inputs);
    chosen.ForEach([&](int64_t index) {
      poll();
      AddFile(inputs[index], poll, request);
      --left_out;
    });
    if (files_.empty()) BorrowColumns(inputs, poll, request);
    SettleTextColumns(poll, request.inspection);
    notes_.insert(notes_.end(), request.notes.begin(), request.notes.end());
    NoteMissingColumns();
    if (!holds_text() && !options_.cells.null_values.empty()) {
      notes_.push_back(Concat("null_values does not apply to ", FormatName(format_), " files"));
    }
    // As in Spark, a folder's value takes the place of a stored column of that name.
    for (const Field& field : folders) {
      const int column = ColumnFor(field.name, {}, {}, /*any_case=*/true);
      columns_[column] = {.from_folders = true};
      schema_[column].type = field.type;
    }
    if (counts_ragged()) AddRaggedColumn();
    if (left_out == std::ssize(inputs)) {
      files_.clear();
      partitions_.clear();
      work_ = 0;
      notes_ = {"the suite's where rules out every file, so no row was read"};
    }
    left_out_ = left_out;
  }

  FileSource(const Shard& shard, Schema schema)
      : options_(shard.options),
        first_partition_(shard.first_partition),
        schema_(std::move(schema)),
        columns_(schema_.size()) {
    for (const auto& folder : shard.files[0].input.partition_values) {
      columns_[FindField(schema_, folder.first).value_or(0)].from_folders = true;
    }
    for (const Shard::File& part : shard.files) {
      if (part.input.path == kStandardInput) AdoptStandardInput(part.bytes);
      format_ = DetectFormat(part.input, options_);
      File& file = files_.emplace_back(File{.input = part.input, .reading = part.reading});
      file.data = MakeFile(file);
      file.data->Inspect();
      for (const int piece : part.pieces) partitions_.push_back({files_.size() - 1, piece});
    }
  }

  std::vector<Shard> Shards() const {
    // A task costs about a tenth of a second, and the driver gets a partial from each.
    constexpr int64_t kMostShards = 2000;
    const int64_t enough_work =
        std::max<int64_t>(format_ <= Format::kOrc ? 1'000'000 : 32 << 20, work_ / kMostShards);
    const size_t enough_files = std::max<size_t>(32, files_.size() / kMostShards);
    std::vector<Shard> shards;
    int64_t work = 0;
    for (int64_t partition = 0; partition < partitions(); ++partition) {
      const auto [index, piece] = partitions_[partition];
      const File& file = files_[index];
      const bool is_new = shards.empty() || work >= enough_work ||
                          (piece == 0 && shards.back().files.size() >= enough_files);
      if (is_new) shards.push_back({.first_partition = partition, .options = options_});
      Shard& shard = shards.back();
      if (is_new || piece == 0) shard.files.push_back(ForWorkers(file.input, file.reading));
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
    return Concat(Counted(std::ssize(files_), Concat(FormatName(format_), " file")),
                  left_out_ == 0 ? "" : Concat(" (where rules out ", Grouped(left_out_), " more)"));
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
    std::map<int, int> positions;
    std::vector<ColumnOrigin> origins;
    for (const int asked : columns) {
      const bool as_written = asked > RecordColumn(schema_);
      const int column = as_written ? asked - WrittenColumn(schema_, 0) : asked;
      ColumnOrigin& origin = origins.emplace_back();
      const std::optional<DataFile::Column> source = StoredAs(file, column);
      if (!source) {
        if (column < std::ssize(schema_)) origin.filler = FolderValue(file, column);
        continue;
      }
      const auto [position, added] = positions.try_emplace(column, std::ssize(stored));
      if (added) stored.push_back(*source);
      origin.stored = position->second;
      if (!as_written && source->index >= -1) origin.respeller = RespellerOf(file, column);
    }
    return Arrange(file.data->Open(PartitionAt(partition).piece, stored), std::move(origins));
  }

  bool has_records() const { return format_ == Format::kJson; }

  std::vector<int> RespelledColumns() const {
    std::set<int> columns;
    for (const File& file : files_) {
      for (const auto& [column, spelling] : file.reading.spellings) {
        if (spelling.changes_cells()) columns.insert(column);
      }
    }
    return {columns.begin(), columns.end()};
  }

 private:
  struct File {
    InputFile input;
    FileReading reading;
    std::unique_ptr<DataFile> data;
    int64_t work_per_piece = 0;
    int IndexOf(int column) const {
      return column < std::ssize(reading.indices) ? reading.indices[column] : -1;
    }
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

  bool holds_text() const { return format_ >= Format::kWorkbook; }
  bool counts_ragged() const { return options_.text.count_ragged && holds_text(); }

  std::optional<DataFile::Column> StoredAs(const File& file, int column) const {
    if (column == RecordColumn(schema_)) {
      return has_records() ? std::optional(DataFile::Column{.index = DataFile::kRecord})
                           : std::nullopt;
    }
    if (counts_ragged() && column + 1 == std::ssize(schema_)) {
      return DataFile::Column{.index = DataFile::kRaggedLine};
    }
    const int index = file.IndexOf(column);
    if (columns_[column].from_folders || (index < 0 && !file.data->has_open_schema()))
      return std::nullopt;
    return DataFile::Column{.name = schema_[column].name, .index = index};
  }

  std::optional<std::string> FolderValue(const File& file, int column) const {
    for (const auto& [key, value] : file.input.partition_values) {
      if (columns_[column].from_folders && FindField(schema_, key) == column) return value;
    }
    return std::nullopt;
  }

  std::optional<Respeller> RespellerOf(const File& file, int column) const {
    const auto found = file.reading.spellings.find(column);
    const Spelling spelling = found == file.reading.spellings.end() ? Spelling() : found->second;
    const std::vector<std::string>& nulls = options_.cells.null_values;
    if (!holds_text() || (!spelling.changes_cells() && nulls.empty())) return std::nullopt;
    return Respeller(spelling, nulls);
  }

  std::unique_ptr<DataFile> MakeFile(const File& file) const {
    ReadOptions options = options_;
    if (!file.reading.encoding.empty()) options.text.encoding = file.reading.encoding;
    std::unique_ptr<DataFile> data = FileOfFormat(file, options);
    if (!memo_) return data;
    return Remembered(std::move(data), file.input, memo_, Fingerprint(options));
  }

  std::unique_ptr<DataFile> FileOfFormat(const File& file, const ReadOptions& options) const {
    switch (format_) {
      case Format::kParquet:
        return ParquetFile(file.input, footers_);
      case Format::kOrc:
        return OrcFile(file.input);
      case Format::kIpc:
        return IpcFile(file.input);
      case Format::kWorkbook:
        return WorkbookFile(file.input, options);
      case Format::kCsv:
        return CsvFile(file.input, options);
      default:
        return JsonFile(file.input, options);
    }
  }

  /// Spark writes an empty text file for a partition with no rows.
  std::vector<InputFile> WithoutEmptyFiles(std::vector<InputFile> inputs) {
    if (std::ranges::all_of(inputs, [](auto& input) { return input.size == 0; })) return inputs;
    std::erase_if(inputs, [&](const InputFile& input) {
      const bool empty = input.size == 0 && !IsNamedAsCompressed(input) &&
                         DetectFormat(input, options_) >= Format::kCsv;
      if (empty) Note(input, "this file has no bytes, and is taken to have no rows");
      return empty;
    });
    return inputs;
  }

  void AddFile(const InputFile& input, const Poll& poll, const FileRequest& request) {
    const Format format = DetectFormat(input, options_);
    if (files_.empty()) format_ = format;
    if (format != format_) {
      throw Error(ErrorKind::kData,
                  Concat(input.path, " is ", FormatName(format), ", but ", files_[0].input.path,
                         " is ", FormatName(format_), "; one run reads one format"));
    }
    File file{.input = input};
    file.data = MakeFile(file);
    FileContents contents = file.data->Inspect();
    std::string encoding = contents.text.guessed_encoding;
    if (contents.text.is_encoding_open && HasLateLegacyText(input, poll)) {
      file.reading.encoding = encoding = kWindows1252;
      file.data = MakeFile(file);
      contents = file.data->Inspect();
    }
    if (!encoding.empty()) Note(input, "the encoding is taken to be " + Lower(encoding));
    if (request.inspection == Inspection::kAllRows) file.data->InspectAllRows(&contents, poll);
    if (request.all_fields) file.data->InspectAllFields(&contents, poll);
    Add(files_.emplace_back(std::move(file)), contents);
  }

  /// It reads a file through, so it is done only as long as that costs little in all.
  bool HasLateLegacyText(const InputFile& input, const Poll& poll) {
    const bool slow = IsRemote(input.path) || IsNamedAsCompressed(input);
    const int64_t cost = input.size * (slow ? 8 : 1);
    if (cost > bytes_to_spare_) return false;
    bytes_to_spare_ -= cost;
    const auto settle = [&] {
      return std::string(TextBlocks(input, options_).SettleEncoding(poll));
    };
    return (memo_ ? memo_(input, "encoding " + Fingerprint(options_), settle) : settle()) ==
           kWindows1252;
  }

  /// With no file to read, checks still need columns. These come from the first that opens.
  void BorrowColumns(const std::vector<InputFile>& inputs, const Poll& poll,
                     const FileRequest& request) {
    constexpr size_t kTries = 10;
    for (size_t i = 0; files_.empty() && i < std::min(inputs.size(), kTries); ++i) {
      try {
        AddFile(inputs[i], poll, request);
      } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the file is no part of this run.
      }
    }
  }

  /// The first column of this name that is not `taken`, or else a new one. One whose name differs
  /// in case will do, unless the file has that name too.
  int ColumnFor(const std::string& name, const std::set<int>& taken,
                const std::set<std::string>& of_file, bool any_case) {
    std::vector<int>& alike = by_lower_name_[LowerName(name)];
    for (const bool exactly : {true, false}) {
      for (const int column : alike) {
        const std::string& known = schema_[column].name;
        const bool fits = exactly ? known == name : any_case && !of_file.contains(known);
        if (fits && !taken.contains(column)) return column;
      }
    }
    alike.push_back(static_cast<int>(schema_.size()));
    schema_.push_back({.name = name});
    columns_.emplace_back();
    return alike.back();
  }

  /// Gives the source's column for each of the file's, which are all typed or all text.
  std::vector<int> Place(File& file, const FileContents& contents) {
    std::vector<std::string> names;
    names.reserve(contents.fields.size() + contents.guess.members.size());
    for (const auto& field : contents.fields) names.push_back(field->name());
    for (const Guess& member : contents.guess.members) names.push_back(member.name);
    const std::set<std::string> of_file(names.begin(), names.end());
    const bool any_case = !options_.strict && !file.data->has_open_schema();
    std::set<int> taken;
    std::vector<int> columns;
    for (const std::string& name : names) {
      taken.insert(columns.emplace_back(ColumnFor(name, taken, of_file, any_case)));
      if (schema_[columns.back()].name != name) {
        Note(file.input, "column names that differ only in case are taken to be the same");
      }
    }
    file.reading.indices.assign(schema_.size(), -1);
    for (int index = 0; index < std::ssize(columns); ++index)
      file.reading.indices[columns[index]] = index;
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
    for (size_t i = 0; i < contents.spellings.size(); ++i) {
      const Spelling& spelling = contents.spellings[i];
      if (spelling.changes_cells() || spelling.guessed)
        file.reading.spellings[columns[i]] = spelling;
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

  void SettleTextColumns(const Poll& poll, Inspection inspection) {
    std::vector<Spellings*> spellings;
    spellings.reserve(files_.size());
    for (File& file : files_) spellings.push_back(&file.reading.spellings);
    SettleDates(spellings);
    const bool exact = inspection == Inspection::kAllRows;
    if (exact && holds_text() && !has_records()) CountAllCells(poll);
    for (int i = 0; i < std::ssize(schema_); ++i) {
      if (columns_[i].arrow_type) continue;
      Type& type = schema_[i].type;
      type = exact ? columns_[i].guess.ToExactType() : columns_[i].guess.ToType();
      for (Spellings* file : spellings) {
        const auto found = file->find(i);
        if (found == file->end()) continue;
        if (found->second.doubt != DateDoubt::kNone) {
          type.kind = Kind::kString;
        } else if (exact && type.is(Kind::kString)) {
          file->erase(found);  // A frame's string is the text as it was written.
        }
      }
      if (const auto* declared = EntryFor(options_.cells.types, schema_[i].name))
        type = TypeOf(*declared);
    }
    std::ranges::move(NotesOn(spellings, schema_), std::back_inserter(notes_));
  }

  void CountAllCells(const Poll& poll) {
    std::vector<int> all(schema_.size());
    std::iota(all.begin(), all.end(), 0);
    for (Column& column : columns_) column.guess.cells = {};
    for (int64_t partition = 0; partition < partitions(); ++partition) {
      const std::unique_ptr<PartitionReader> reader = Open(partition, all);
      while (const std::optional<Batch> batch = reader->Next()) {
        poll();
        for (const int i : all) {
          Guess& guess = columns_[i].guess;
          if (guess.cells[CellShape::kText] > 0 || FileAt(partition).IndexOf(i) < 0) continue;
          const VectorPtr text = DecodeFlat(batch->columns[i], Kind::kString);
          text->valid.ForEach([&](int64_t row) { guess.AddCell(text->at<Text>(row)); });
        }
      }
    }
  }

  void AddRaggedColumn() {
    if (std::ranges::count(schema_, kRaggedColumn, &Field::name) > 0) {
      throw Error(ErrorKind::kData,
                  Concat("ragged lines cannot be counted, as the data has a column ",
                         Quoted(kRaggedColumn), " of its own"));
    }
    schema_.push_back({std::string(kRaggedColumn), TypeFromArrow(*arrow::utf8())});
    columns_.push_back({.arrow_type = arrow::utf8()});
  }

  ReadOptions options_;
  Memo memo_;
  Format format_ = Format::kParquet;
  std::shared_ptr<FooterCache> footers_ = MakeFooterCache();
  std::vector<File> files_;
  std::vector<Partition> partitions_;
  int64_t first_partition_ = 0;
  Schema schema_;
  std::vector<Column> columns_;
  std::map<std::string, std::vector<int>> by_lower_name_;
  int64_t work_ = 0;
  int64_t left_out_ = 0;
  int64_t bytes_to_spare_ = 256 << 20;
  bool partial_ = false;
  std::vector<std::string> notes_;
  std::set<std::string> noted_;
};

}  // namespace

std::shared_ptr<Source> OpenFiles(const std::vector<std::string>& paths, const Poll& poll,
                                  const FileRequest& request) {
  return std::make_shared<FileSource>(paths, poll, request);
}

bool IsFiles(const Source& source) { return dynamic_cast<const FileSource*>(&source) != nullptr; }

bool HasRecords(const Source& source) {
  return IsFiles(source) && dynamic_cast<const FileSource&>(source).has_records();
}

std::vector<int> RespelledColumns(const Source& files) {
  return dynamic_cast<const FileSource&>(files).RespelledColumns();
}

std::vector<Shard> ShardsOf(const Source& files) {
  return dynamic_cast<const FileSource&>(files).Shards();
}

std::shared_ptr<Source> OpenShard(const Shard& shard, const Schema& schema) {
  return std::make_shared<FileSource>(shard, schema);
}

}  // namespace parshall
