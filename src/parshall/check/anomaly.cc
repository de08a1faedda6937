#include "parshall/check/check_kind.h"

namespace parshall {

std::vector<CheckKind> AnomalyKinds() { return {}; }

}  // namespace parshall
