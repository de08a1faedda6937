#include "parshall/frame/combiner.h"

#include <arrow/record_batch.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include "arrays.h"
#include "module.h"

namespace parshall::python {
namespace {

using internal::Combiner;
using CallTuple = std::tuple<Udaf, std::string, std::vector<std::string>, bool>;

void Construct(Combiner* self, nb::handle schema, int keys, const std::vector<CallTuple>& tuples) {
  std::vector<Combiner::Call> calls;
  calls.reserve(tuples.size());
  for (const auto& [udaf, name, labels, has_filter] : tuples) {
    calls.push_back({udaf, name, labels, has_filter});
  }
  new (self) Combiner(*SchemaFromPython(schema), keys, calls);
}

}  // namespace

void DefineCombiner(nb::module_& module) {
  nb::class_<Combiner>(module, "Combiner")
      .def("__init__", Construct)
      .def("reduce", [](Combiner& self, nb::handle batch) { self.Reduce(*BatchFromPython(batch)); })
      .def("first_rows", [](const Combiner& self) { return ArrayToPython(self.FirstRows()); })
      .def("save", [](Combiner& self, int64_t first,
                      int64_t count) { return ArraysToPython(self.Save(first, count)); })
      .def("bytes", &Combiner::Bytes);
  module.def("no_buffers",
             [](const Udaf& udaf) { return ArrayToPython(internal::NoBuffers(udaf)); });
  module.def("finish_buffers", [](const Udaf& udaf, const std::string& name, nb::handle saved,
                                  nb::handle groups, int64_t count) {
    return ArrayToPython(internal::FinishBuffers(udaf, name, ArrayFromPython(saved),
                                                 ArrayFromPython(groups), count));
  });
}

}  // namespace parshall::python
