#include "functions.h"

#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "accumulators.h"
#include "arrays.h"
#include "compiled_buffers.h"
#include "python_buffers.h"
#include "reduce_rows.h"
#include "user_code.h"

namespace parshall::python {
namespace {

Udaf WrapAggregator(const nb::object& make_buffers, nb::handle result, bool takes_runs) {
  return Udaf(internal::UserAggregator{
      .result = TypeFromPython(result),
      .takes_runs = takes_runs,
      .is_serial = !takes_runs,
      .make = [make = Share(make_buffers)](const std::vector<std::string>& names) {
        return CallUser([&] { return std::make_unique<PythonBuffers>((*make)(names)); });
      }});
}

Udf WrapFunction(const nb::object& call, nb::handle result, const nb::object& find) {
  return Udf(internal::UserFunction{
      .result = TypeFromPython(result),
      .call =
          [shared = Share(call)](const Arrays& args, const std::vector<std::string>& names,
                                 int64_t rows) {
            return CallUser(
                [&] { return ArrayFromPython((*shared)(ArraysToPython(args), names, rows)); });
          },
      .find_tallies = TalliesFoundBy(find)});
}

template <class Operator>
Operator Described(Operator function, const nb::object& adapter) {
  function.name = nb::cast<std::string>(adapter.attr("name"));
  function.find_tallies = TalliesFoundBy(adapter.attr("find_accumulators"));
  return function;
}

nb::object NextInput(const NextBatch& input) {
  BatchPtr batch;
  try {
    batch = Unlocked(input);
  } catch (const Error&) {
    throw;
  } catch (...) {
    // The library has kept the real cause, and throws it whatever the function makes of this.
    throw Error(ErrorKind::kData, "the query has been stopped");
  }
  return batch ? BatchToPython(batch) : nb::none();
}

}  // namespace

PartitionFunction WrapPartitionFunction(const nb::object& adapter) {
  const auto call = [shared = Share(adapter)](const NextBatch& input) -> NextBatch {
    const SharedObject next = CallUser([&] {
      return Share(shared->attr("start")(nb::cpp_function([input] { return NextInput(input); })));
    });
    return [next] {
      return CallUser([&] {
        const nb::object batch = (*next)();
        return batch.is_none() ? nullptr : BatchFromPython(batch);
      });
    };
  };
  return Described(PartitionFunction(call), adapter);
}

GroupFunction WrapGroupFunction(const nb::object& adapter) {
  const auto call = [shared = Share(adapter)](const BatchPtr& keys, const BatchPtr& rows) {
    return CallUser([&] {
      const nb::object batch = shared->attr("apply")(BatchToPython(keys), BatchToPython(rows));
      return batch.is_none() ? nullptr : BatchFromPython(batch);
    });
  };
  return Described(GroupFunction(call), adapter);
}

void DefineFunctions(nb::module_& module) {
  module.def("reduce_rows", ReduceRows);
  nb::class_<Udaf>(module, "Udaf")
      .def_static("wrap", WrapAggregator)
      .def_static("wrap_compiled", WrapCompiledAggregator)
      .def_static("load", [](const nb::bytes& library, const std::string& name) {
        return LoadUdaf(StringOf(library), name);
      });
  nb::class_<Udf>(module, "Udf").def_static("wrap", WrapFunction);
}

}  // namespace parshall::python
