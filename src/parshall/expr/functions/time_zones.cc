#include "parshall/expr/registry.h"

namespace parshall {

void AddTimeZones(FunctionRegistry& /*registry*/) {}

}  // namespace parshall
