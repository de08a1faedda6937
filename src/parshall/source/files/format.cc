#include "parshall/source/files/format.h"

#include <arrow/buffer.h>
#include <arrow/io/file.h>
#include <arrow/io/memory.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <map>

#include "parshall/base/arrow_status.h"
#include "parshall/base/strings.h"
#include "parshall/io/file_system.h"
#include "parshall/io/standard_input.h"
#include "parshall/source/files/object_file.h"
#include "parshall/source/text/blocks.h"

namespace parshall {

std::vector<int> RanksOf(const std::vector<int>& numbers) {
  std::vector<int> sorted = numbers;
  std::ranges::sort(sorted);
  std::vector<int> ranks;
  ranks.reserve(numbers.size());
  for (const int number : numbers) {
    ranks.push_back(static_cast<int>(std::ranges::lower_bound(sorted, number) - sorted.begin()));
  }
  return ranks;
}

std::shared_ptr<arrow::io::RandomAccessFile> OpenBytes(const InputFile& file) {
  if (file.path == kStandardInput)
    return std::make_shared<arrow::io::BufferReader>(StandardInput());
  if (IsRemote(file.path)) return OpenRemote(file);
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

Format DetectFormat(const InputFile& file, const ReadOptions& options) {
  using enum Format;
  static const std::map<std::string, Format> kByExtension = {
      {".parquet", kParquet}, {".parq", kParquet}, {".pq", kParquet},    {".orc", kOrc},
      {".arrow", kIpc},       {".arrows", kIpc},   {".feather", kIpc},   {".ipc", kIpc},
      {".csv", kCsv},         {".tsv", kCsv},      {".tab", kCsv},       {".json", kJson},
      {".jsonl", kJson},      {".ndjson", kJson},  {".xlsx", kWorkbook}, {".xlsm", kWorkbook},
      {".xlsb", kWorkbook},   {".xls", kWorkbook}, {".ods", kWorkbook}};
  const auto known = kByExtension.find(ExtensionOf(file));
  if (known != kByExtension.end()) return known->second;
  const std::string start = FirstBytes(file, 16);
  if (start.starts_with("PAR1")) return kParquet;
  if (start.starts_with("ARROW1") || start.starts_with("\xFF\xFF\xFF\xFF")) return kIpc;
  // A header may start with these letters too, but holds no control character.
  const auto is_control = [](char c) { return (c >= 0 && c < '\t') || (c > '\r' && c < ' '); };
  if (start.starts_with("ORC") && std::ranges::any_of(start, is_control)) return kOrc;
  const bool zip = start.starts_with("PK\x03\x04");
  if (file.path == kStandardInput && (zip || start.starts_with("\xD0\xCF\x11\xE0")))
    return kWorkbook;
  // In a folder, a file of no known kind is more likely a README than more rows.
  if (!file.named || zip || start.starts_with("Obj\x01")) {
    throw Error(ErrorKind::kData,
                file.path + ": this is not named as Parquet, ORC, CSV, JSON, Excel or Arrow IPC" +
                    (file.named ? "" : "; to leave it out, give a glob such as 'folder/*.csv'"));
  }
  const TextBlocks blocks(file, options);
  std::string_view text = Trim(blocks.Peek());
  // A header such as [id],[name] is no array.
  const bool array = text.starts_with('[');
  if (array) text = Trim(text.substr(1));
  return text.starts_with('{') || (array && (text == "]" || text.starts_with('['))) ? kJson : kCsv;
}

std::string_view FormatName(Format format) {
  constexpr std::array kNames = {"Parquet", "ORC", "Arrow IPC", "Excel", "CSV", "JSON"};
  return kNames[static_cast<size_t>(format)];
}

}  // namespace parshall
