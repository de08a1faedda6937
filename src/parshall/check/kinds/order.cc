#include "parshall/check/kinds/kind.h"

namespace parshall {

std::vector<CheckKind> OrderKinds() { return {}; }

}  // namespace parshall
