#pragma once

#include <memory>
#include <string>
#include <vector>

#include "parshall/source/files/format.h"
#include "parshall/source/files/memo.h"
#include "parshall/source/files/shard.h"

namespace parshall {

/// Files whose columns have been matched, and how each partition of them is read.
struct FileSet {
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
    ArrowTypePtr arrow_type;
    bool from_folders = false;
  };
  struct Partition {
    size_t file;
    int piece;
  };

  ReadOptions options;
  Memo memo;
  Format format = Format::kParquet;
  std::shared_ptr<FooterCache> footers = MakeFooterCache();
  std::vector<File> files;
  /// Those from `first_partition` on.
  std::vector<Partition> partitions;
  int64_t first_partition = 0;
  Schema schema;
  std::vector<Column> columns;

  int64_t work = 0;
  /// How many files the request ruled out.
  int64_t left_out = 0;
  /// Rows that were not looked at may have more columns.
  bool partial = false;
  /// Some file was read to its end in order to find those.
  bool read_through = false;
  std::vector<std::string> notes;
  /// As FileContents has it, with the file's name, unless other files bear its header out.
  std::string header_doubt;

  bool holds_text() const { return format >= Format::kWorkbook; }
  bool has_records() const { return format == Format::kJson; }
  bool counts_ragged() const { return options.text.count_ragged && holds_text(); }

  const Partition& PartitionAt(int64_t partition) const {
    return partitions[partition - first_partition];
  }
  const File& FileAt(int64_t partition) const { return files[PartitionAt(partition).file]; }

  /// What File::data is to be.
  std::unique_ptr<DataFile> MakeFile(const File& file) const;
  /// It also takes RecordColumn and WrittenColumn.
  std::unique_ptr<PartitionReader> Open(int64_t partition, const std::vector<int>& wanted) const;
};

/// Of what OpenFiles gave. It may be changed only before a run is planned.
const FileSet& FileSetOf(const Source& files);
FileSet& FileSetOf(Source& files);

}  // namespace parshall
