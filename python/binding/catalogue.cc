#include <array>

#include "module.h"
#include "parshall/check/kinds/kind.h"

namespace parshall::python {
namespace {

/// In the order of KeyInfo::Form.
constexpr std::array kFormNames = {"text",  "texts", "number", "flag",
                                   "bound", "span",  "values", "mapping"};
static_assert(kFormNames.size() == static_cast<size_t>(KeyInfo::Form::kMapping) + 1);

nb::list KeysToPython(const std::vector<KeyInfo>& keys) {
  nb::list described;
  for (const KeyInfo& key : keys) {
    nb::list choices;
    for (const std::string& choice : key.choices) choices.append(ToPython(choice));
    described.append(nb::make_tuple(ToPython(key.name), kFormNames[static_cast<size_t>(key.form)],
                                    ToPython(key.doc), key.required, nb::tuple(choices)));
  }
  return described;
}

nb::list KindsToPython() {
  nb::list described;
  for (const CheckKind& kind : CheckKinds()) {
    described.append(nb::make_tuple(ToPython(kind.name), ToPython(kind.doc), kind.judges_rows,
                                    KeysToPython(kind.keys), ToPython(kind.example),
                                    kind.columns_are_optional));
  }
  return described;
}

}  // namespace

void DefineCatalogue(nb::module_& module) {
  module.def("check_kinds", KindsToPython);
  module.def("common_keys", [](bool judges_rows) { return KeysToPython(CommonKeys(judges_rows)); });
}

}  // namespace parshall::python
