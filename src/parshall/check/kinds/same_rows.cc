#include "parshall/check/kinds/kind.h"

namespace parshall {

std::vector<CheckKind> SameRowsKinds() { return {}; }

}  // namespace parshall
