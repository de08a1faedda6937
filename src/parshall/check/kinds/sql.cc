#include "parshall/check/kinds/kind.h"

namespace parshall {

std::vector<CheckKind> SqlKinds() { return {}; }

}  // namespace parshall
