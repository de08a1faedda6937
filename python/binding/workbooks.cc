#include <nanobind/stl/string.h>

#include <string>
#include <string_view>
#include <vector>

#include "module.h"
#include "parshall/source/text/workbook.h"

namespace parshall::python {
namespace {

template <class Argument>
std::vector<internal::Sheet> AskForSheets(const char* function, std::string_view workbook,
                                          const Argument& argument) {
  return CallPython(ErrorKind::kData, [&] {
    const nb::object ask = nb::module_::import_("parshall._sources.workbook").attr(function);
    const nb::object answer = ask(nb::bytes(workbook.data(), workbook.size()), argument);
    const auto problem = nb::cast<std::string>(answer.attr("problem"));
    if (!problem.empty()) throw Error(ErrorKind::kData, problem);
    std::vector<internal::Sheet> sheets;
    for (const nb::handle sheet : nb::cast<nb::list>(answer.attr("sheets"))) {
      sheets.push_back({.name = nb::cast<std::string>(sheet.attr("name")),
                        .text = nb::cast<std::string>(sheet.attr("text")),
                        .is_cut = nb::cast<bool>(sheet.attr("is_cut")),
                        .has_unknown = nb::cast<bool>(sheet.attr("has_unknown")),
                        .rows = nb::cast<int64_t>(sheet.attr("rows")),
                        .values = nb::cast<int64_t>(sheet.attr("values")),
                        .texts = nb::cast<int64_t>(sheet.attr("texts"))});
    }
    return sheets;
  });
}

}  // namespace

void DefineWorkbooks() {
  const auto preview = [](std::string_view workbook, int64_t rows) {
    return AskForSheets("preview_sheets", workbook, rows);
  };
  const auto read = [](std::string_view workbook, const std::string& name) {
    std::vector<internal::Sheet> sheets = AskForSheets("read_sheet", workbook, name);
    return std::move(sheets[0]);
  };
  internal::SetSheetReader({.preview = preview, .read = read});
}

}  // namespace parshall::python
