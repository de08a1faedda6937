#pragma once

namespace parshall::python {

/// Lets the library read Excel files through parshall._workbook.
void DefineWorkbooks();

}  // namespace parshall::python
