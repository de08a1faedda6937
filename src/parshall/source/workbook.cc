#include "parshall/source/workbook.h"

#include "parshall/base/error.h"
#include "parshall/base/strings.h"
#include "parshall/source/csv_file.h"

namespace parshall {
namespace {

internal::ReadSheet& SheetReader() {
  static internal::ReadSheet reader;
  return reader;
}

internal::Sheet SheetOf(const InputFile& file, const std::string& name) {
  if (!SheetReader()) {
    throw Error(ErrorKind::kData, file.path + ": workbooks are read only through Python");
  }
  const std::string bytes = FirstBytes(file, file.size);
  try {
    return SheetReader()(bytes, name);
  } catch (const Error& error) {
    throw Error(error.kind(), Concat(file.path, ": ", error.what()));
  }
}

}  // namespace

void internal::SetSheetReader(ReadSheet read) { SheetReader() = std::move(read); }

std::unique_ptr<DataFile> WorkbookFile(const InputFile& file, ReadOptions options) {
  options.text.delimiter = kSheetDelimiter;
  const auto open = [file, name = options.text.sheet](std::vector<std::string>* notes) {
    internal::Sheet sheet = SheetOf(file, name);
    if (notes != nullptr) *notes = std::move(sheet.notes);
    return std::make_unique<TextBlocks>(file, std::move(sheet.text), kSheetNewline);
  };
  return DelimitedFile(file, std::move(options), open);
}

}  // namespace parshall
