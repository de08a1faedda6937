#include "parshall/check/kinds/kind.h"

namespace parshall {

std::vector<CheckKind> DriftKinds() { return {}; }

}  // namespace parshall
