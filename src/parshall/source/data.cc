#include "parshall/source/data.h"

#include <arrow/table.h>

#include <algorithm>
#include <atomic>

#include "parshall/base/error.h"
#include "parshall/base/strings.h"
#include "parshall/source/files/file_source.h"
#include "parshall/source/stream_source.h"

namespace parshall {
namespace {

struct FileOpener {
  Files files;

  std::shared_ptr<Source> operator()(const Poll& poll, Inspection inspection) const {
    return OpenFiles(files.paths, poll, {.options = files.options, .inspection = inspection});
  }
};

}  // namespace

std::string Batch::Place(const std::string& file, int64_t row) const {
  return Concat(file, file.empty() ? "" : ", ", lines.empty() ? "row " : "line ",
                std::to_string(Number(row)));
}

int64_t BatchRows(size_t columns) {
  return std::clamp<int64_t>((1 << 20) / static_cast<int64_t>(columns + 1), 1 << 10, 1 << 16);
}

Data Data::FromFiles(std::vector<std::string> paths) { return DataAccess::Of({std::move(paths)}); }

Data DataAccess::Of(Files files) { return Data(FileOpener{std::move(files)}); }

const Files* DataAccess::FilesOf(const Data& data) {
  const auto* opener = data.open_.target<FileOpener>();
  return opener == nullptr ? nullptr : &opener->files;
}

const std::vector<std::string>* DataAccess::PathsOf(const Data& data) {
  const Files* files = FilesOf(data);
  return files == nullptr ? nullptr : &files->paths;
}

Data Data::FromTable(std::shared_ptr<arrow::Table> table) {
  return FromStreams(
      [table = std::move(table)] { return std::make_shared<arrow::TableBatchReader>(table); });
}

Data Data::FromStream(std::shared_ptr<arrow::RecordBatchReader> stream) {
  auto taken = std::make_shared<std::atomic<bool>>(false);
  return FromDoubtfulStreams([stream = std::move(stream), taken] {
    if (taken->exchange(true)) {
      throw Error(ErrorKind::kData,
                  "this stream can be read only once, and it has been; pass a table or a path");
    }
    return stream;
  });
}

Data Data::FromStreams(OpenStream open) {
  return Data([open = std::move(open)](const Poll&, Inspection inspection) {
    // A frame may be kept for long, and an open stream may hold a database's connection.
    return OpenStreams(open, {.keep_first = inspection == Inspection::kFirstRows});
  });
}

Data Data::FromDoubtfulStreams(OpenStream open) {
  return Data([open = std::move(open)](const Poll&, Inspection) {
    return OpenStreams(open, {.keep_first = true, .verify_restart = true});
  });
}

}  // namespace parshall
