#include "parshall/check/kinds/kind.h"

namespace parshall {

std::vector<CheckKind> FormatKinds() { return {}; }

}  // namespace parshall
