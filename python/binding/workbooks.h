#pragma once

namespace parshall::python {

/// Lets the library read Excel files through parshall._sources.workbook.
void DefineWorkbooks();

}  // namespace parshall::python
