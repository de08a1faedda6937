#include <nanobind/stl/vector.h>

#include <vector>

#include "module.h"
#include "parshall/base/secrets.h"
#include "parshall/io/staged_folder.h"
#include "parshall/source/files/write_guard.h"
#include "user_code.h"

namespace parshall::python {
namespace {

void RequireFilesApart(const nb::list& files, const nb::list& inputs, const nb::list& kept) {
  std::vector<internal::WrittenPath> targets;
  for (const nb::handle file : files) targets.push_back({StringOf(file)});
  internal::RequireApart(targets, StringsOf(inputs), StringsOf(kept), CheckSignals);
}

}  // namespace

void DefineWrites(nb::module_& module) {
  module.def("require_apart", RequireFilesApart);
  module.def("write_whole", [](const nb::bytes& path, const nb::bytes& content, bool replace) {
    internal::WriteWholeFile(StringOf(path), ViewOf(content), replace);
  });
  module.def("without_secrets", [](const nb::bytes& text, bool whole_query) {
    return ToBytes(internal::WithoutSecrets(
        StringOf(text), whole_query ? internal::Query::kWhole : internal::Query::kSecretNames));
  });
}

}  // namespace parshall::python
