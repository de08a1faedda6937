#include "parshall/source/file_format.h"

#include <arrow/buffer.h>
#include <arrow/io/file.h>

#include <array>
#include <filesystem>
#include <map>

#include "parshall/base/arrow_status.h"
#include "parshall/base/strings.h"
#include "parshall/source/text_blocks.h"

namespace parshall {

std::shared_ptr<arrow::io::RandomAccessFile> OpenBytes(const InputFile& file) {
  auto bytes = Unwrap(arrow::io::ReadableFile::Open(file.path), file.path);
  RequireUnchanged(file);
  return bytes;
}

std::string FirstBytes(const InputFile& file, int64_t count) {
  return Unwrap(OpenBytes(file)->Read(count), file.path)->ToString();
}

bool IsNamedAsCompressed(const InputFile& file) {
  const std::string last = Lower(std::filesystem::path(file.path).extension().string());
  return last == ".gz" || last == ".gzip" || last == ".zst" || last == ".zstd";
}

std::string ExtensionOf(const InputFile& file) {
  const std::filesystem::path path(file.path);
  return Lower((IsNamedAsCompressed(file) ? path.stem() : path).extension().string());
}

Format DetectFormat(const InputFile& file) {
  using enum Format;
  static const std::map<std::string, Format> kByExtension = {
      {".parquet", kParquet}, {".parq", kParquet}, {".pq", kParquet},     {".arrow", kIpc},
      {".arrows", kIpc},      {".feather", kIpc},  {".ipc", kIpc},        {".csv", kCsv},
      {".tsv", kCsv},         {".tab", kCsv},      {".json", kJsonLines}, {".jsonl", kJsonLines},
      {".ndjson", kJsonLines}};
  const auto known = kByExtension.find(ExtensionOf(file));
  if (known != kByExtension.end()) return known->second;
  const std::string start = FirstBytes(file, 8);
  if (start.starts_with("PAR1")) return kParquet;
  if (start.starts_with("ARROW1") || start.starts_with("\xFF\xFF\xFF\xFF")) return kIpc;
  // In a folder, a file of no known kind is more likely a README than more rows.
  if (!file.named || start.starts_with("PK\x03\x04") || start.starts_with("Obj\x01")) {
    throw Error(ErrorKind::kData,
                file.path + ": this is not named as Parquet, CSV, TSV, JSON Lines or Arrow IPC" +
                    (file.named ? "" : "; to leave it out, give a glob such as 'folder/*.csv'"));
  }
  return Trim(TextBlocks(file).Peek()).starts_with('{') ? kJsonLines : kCsv;
}

std::string_view FormatName(Format format) {
  constexpr std::array kNames = {"Parquet", "Arrow IPC", "CSV", "JSON Lines"};
  return kNames[static_cast<size_t>(format)];
}

}  // namespace parshall
