#include "catalogue.h"

#include "checks.h"
#include "parshall/check/kinds/kind.h"

namespace parshall::python {
namespace {

const char* NameOf(KeyInfo::Form form) {
  switch (form) {
    case KeyInfo::Form::kText:
      return "text";
    case KeyInfo::Form::kTexts:
      return "texts";
    case KeyInfo::Form::kNumber:
      return "number";
    case KeyInfo::Form::kFlag:
      return "flag";
    case KeyInfo::Form::kBound:
      return "bound";
    case KeyInfo::Form::kValues:
      return "values";
    case KeyInfo::Form::kMapping:
      return "mapping";
  }
  return "any";
}

nb::list KeysToPython(const std::vector<KeyInfo>& keys) {
  nb::list described;
  for (const KeyInfo& key : keys) {
    nb::list choices;
    for (const std::string& choice : key.choices) choices.append(ToPython(choice));
    described.append(nb::make_tuple(ToPython(key.name), NameOf(key.form), ToPython(key.doc),
                                    key.required, nb::tuple(choices)));
  }
  return described;
}

nb::list KindsToPython() {
  nb::list described;
  for (const CheckKind& kind : CheckKinds()) {
    described.append(nb::make_tuple(ToPython(kind.name), ToPython(kind.doc), kind.judges_rows,
                                    KeysToPython(kind.keys), ToPython(kind.example)));
  }
  return described;
}

}  // namespace

void DefineCatalogue(nb::module_& module) {
  module.def("check_kinds", KindsToPython);
  module.def("common_keys", [](bool judges_rows) { return KeysToPython(CommonKeys(judges_rows)); });
  module.def("replace_check", [](Suite& suite, size_t position, const nb::object& adapter) {
    suite.Replace(position, WrapCheck(adapter));
  });
}

}  // namespace parshall::python
