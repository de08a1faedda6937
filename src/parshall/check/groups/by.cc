#include "parshall/check/groups/by.h"

namespace parshall {

KeyColumns KeyNamed(Binder& binder, const std::vector<std::string>& names) {
  Exprs values;
  for (const std::string& name : names)
    values.push_back(AsKey(binder.pool(), binder.BindColumn(name)));
  return {values, names};
}

}  // namespace parshall
