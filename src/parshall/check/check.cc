#include "parshall/check/check.h"

namespace parshall {

// Defined here so that the library holds the one copy of each class's type information.
Check::~Check() = default;
RowCheck::~RowCheck() = default;
ObservableCheck::~ObservableCheck() = default;
ClassicCheck::~ClassicCheck() = default;

}  // namespace parshall
