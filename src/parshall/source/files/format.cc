#include "parshall/source/files/format.h"

#include <arrow/buffer.h>
#include <arrow/io/file.h>
#include <arrow/io/memory.h>

#include <algorithm>
#include <filesystem>

#include "parshall/base/arrow_status.h"
#include "parshall/base/strings.h"
#include "parshall/io/file_system.h"
#include "parshall/io/standard_input.h"
#include "parshall/source/files/object_file.h"
#include "parshall/source/text/blocks.h"

namespace parshall {
namespace {

constexpr std::string_view kZipMagic = "PK\x03\x04";

bool StartsAsIpc(std::string_view start, const InputFile& /*file*/) {
  return start.starts_with("ARROW1") || start.starts_with("\xFF\xFF\xFF\xFF");
}

bool StartsAsOrc(std::string_view start, const InputFile& /*file*/) {
  // A header may start with these letters too, but holds no control character.
  const auto is_control = [](char c) { return (c >= 0 && c < '\t') || (c > '\r' && c < ' '); };
  return start.starts_with("ORC") && std::ranges::any_of(start, is_control);
}

/// Other files are archives too, so this counts only where there is no name to go by.
bool StartsAsWorkbook(std::string_view start, const InputFile& file) {
  return file.path == kStandardInput &&
         (start.starts_with(kZipMagic) || start.starts_with("\xD0\xCF\x11\xE0"));
}

const std::vector<Format>& Formats() {
  static const std::vector<Format> kFormats = {
      {.name = "Parquet",
       .extensions = {".parquet", ".parq", ".pq"},
       .has_magic = [](std::string_view start, auto&) { return start.starts_with("PAR1"); },
       .unit_work = 1'000'000,
       .open = [](auto& file, auto&, auto& footers) { return ParquetFile(file, footers); }},
      {.name = "ORC",
       .extensions = {".orc"},
       .has_magic = StartsAsOrc,
       .unit_work = 1'000'000,
       .open = [](auto& file, auto&, auto&) { return OrcFile(file); }},
      {.name = "Arrow IPC",
       .extensions = {".arrow", ".arrows", ".feather", ".ipc"},
       .has_magic = StartsAsIpc,
       .open = [](auto& file, auto&, auto&) { return IpcFile(file); }},
      {.name = "Excel",
       .extensions = {".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"},
       .has_magic = StartsAsWorkbook,
       .holds_text = true,
       .has_typed_cells = true,
       .open = [](auto& file, auto& options, auto&) { return WorkbookFile(file, options); }},
      {.name = "CSV",
       .extensions = {".csv", ".tsv", ".tab"},
       .holds_text = true,
       .open = [](auto& file, auto& options, auto&) { return CsvFile(file, options); }},
      {.name = "JSON",
       .extensions = {".json", ".jsonl", ".ndjson", ".geojson"},
       .holds_text = true,
       .has_typed_cells = true,
       .has_records = true,
       .open = [](auto& file, auto& options, auto&) { return JsonFile(file, options); }}};
  return kFormats;
}

}  // namespace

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
  if (InObjectStore(file.path)) return OpenObject(file);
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

const Format& ParquetFormat() { return Formats().front(); }

const Format& DetectFormat(const InputFile& file, const ReadOptions& options) {
  if (file.is_in_table()) return ParquetFormat();
  const std::string extension = ExtensionOf(file);
  for (const Format& format : Formats()) {
    if (std::ranges::count(format.extensions, extension) > 0) return format;
  }
  const std::string start = FirstBytes(file, 16);
  for (const Format& format : Formats()) {
    if (format.has_magic != nullptr && format.has_magic(start, file)) return format;
  }
  // In a folder, a file of no known kind is more likely a README than more rows.
  if (!file.named || start.starts_with(kZipMagic) || start.starts_with("Obj\x01")) {
    throw Error(ErrorKind::kData,
                file.path + ": this is not named as Parquet, ORC, CSV, JSON, Excel or Arrow IPC" +
                    (file.named ? "" : "; to leave it out, give a glob such as 'folder/*.csv'"));
  }
  const TextBlocks blocks(file, options);
  std::string_view text = Trim(blocks.Peek());
  // A header such as [id],[name] is no array.
  const bool array = text.starts_with('[');
  if (array) text = Trim(text.substr(1));
  const bool json = text.starts_with('{') || (array && (text == "]" || text.starts_with('[')));
  return *std::ranges::find(Formats(), json ? "JSON" : "CSV", &Format::name);
}

}  // namespace parshall
