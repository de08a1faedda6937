#include "workbooks.h"

#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "convert.h"
#include "parshall/source/workbook.h"

namespace parshall::python {

void DefineWorkbooks() {
  internal::SetSheetReader([](std::string_view workbook, const std::string& name) {
    return CallPython(ErrorKind::kData, [&] {
      const nb::object read = nb::module_::import_("parshall._workbook").attr("read_sheet");
      const nb::object sheet = read(nb::bytes(workbook.data(), workbook.size()), name);
      const auto problem = nb::cast<std::string>(sheet.attr("problem"));
      if (!problem.empty()) throw Error(ErrorKind::kData, problem);
      return internal::Sheet{.text = nb::cast<std::string>(sheet.attr("text")),
                             .notes = nb::cast<std::vector<std::string>>(sheet.attr("notes"))};
    });
  });
}

}  // namespace parshall::python
