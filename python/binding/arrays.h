#pragma once

// Arrays, batches and types, by the Arrow PyCapsule interface.

#include "module.h"

namespace parshall::python {

/// These give objects of pyarrow's own classes.
nb::object ArrayToPython(const ArrayPtr& array);
nb::list ArraysToPython(const Arrays& arrays);
nb::object BatchToPython(const BatchPtr& batch);
nb::object SchemaToPython(const arrow::Schema& schema);

ArrayPtr ArrayFromPython(nb::handle array);
BatchPtr BatchFromPython(nb::handle batch);
ArrowTypePtr TypeFromPython(nb::handle type);
std::shared_ptr<arrow::Schema> SchemaFromPython(nb::handle schema);

}  // namespace parshall::python
