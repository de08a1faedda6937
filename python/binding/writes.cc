#include "writes.h"

#include <nanobind/stl/vector.h>

#include <string>
#include <vector>

#include "parshall/base/secrets.h"
#include "parshall/io/staged_folder.h"
#include "parshall/source/files/write_guard.h"
#include "user_code.h"

namespace parshall::python {
namespace {

std::string StringOf(const nb::bytes& bytes) { return {bytes.c_str(), bytes.size()}; }

std::vector<std::string> StringsOf(const std::vector<nb::bytes>& all) {
  std::vector<std::string> strings;
  strings.reserve(all.size());
  for (const nb::bytes& bytes : all) strings.push_back(StringOf(bytes));
  return strings;
}

void RequireFilesApart(const std::vector<nb::bytes>& files, const std::vector<nb::bytes>& inputs,
                       const std::vector<nb::bytes>& kept) {
  std::vector<internal::WrittenPath> targets;
  targets.reserve(files.size());
  for (const nb::bytes& file : files) targets.push_back({StringOf(file)});
  internal::RequireApart(targets, StringsOf(inputs), StringsOf(kept), CheckSignals);
}

}  // namespace

void DefineWrites(nb::module_& module) {
  module.def("require_apart", RequireFilesApart);
  module.def("write_whole", [](const nb::bytes& path, const nb::bytes& content, bool replace) {
    internal::WriteWholeFile(StringOf(path), {content.c_str(), content.size()}, replace);
  });
  module.def("without_secrets", [](const nb::bytes& text, bool whole_query) {
    const std::string shown = internal::WithoutSecrets(
        StringOf(text), whole_query ? internal::Query::kWhole : internal::Query::kSecretNames);
    return nb::bytes(shown.data(), shown.size());
  });
}

}  // namespace parshall::python
