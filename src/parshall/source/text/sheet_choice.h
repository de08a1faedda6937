#pragma once

// Which of a workbook's sheets is read, if no setting names it.

#include <string>
#include <vector>

#include "parshall/source/files/format.h"
#include "parshall/source/opener.h"
#include "parshall/source/text/workbook.h"

namespace parshall {

/// The visible sheets that have values, as previews.
std::vector<internal::Sheet> PreviewSheets(const InputFile& file, const ReadOptions& options);
/// A sheet's text as a file.
std::unique_ptr<DataFile> PreviewFile(const InputFile& file, ReadOptions options, std::string text);

/// The name of the one sheet that is no cover page, or nothing if there is no sheet. Throws if
/// there are several.
std::string OnlyTable(const InputFile& file, const std::vector<internal::Sheet>& sheets);

/// The setting `sheet`, or else the one that the suite's columns imply. It is empty if the files
/// need none, as each one's OnlyTable is right. Throws if several sheets fit.
std::string SheetFor(const std::vector<InputFile>& files, const Bits& chosen,
                     const ReadOptions& options, const HasNamedColumns& fits);

}  // namespace parshall
