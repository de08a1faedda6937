#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "cluster.h"
#include "module.h"
#include "parshall/profile/plan.h"
#include "parshall/profile/suggest/suite.h"
#include "runs.h"
#include "user_code.h"

namespace parshall::python {
namespace {

/// The fields of a parshall.ColumnProfile.
nb::dict ColumnToPython(const ColumnProfile& column) {
  nb::dict fields;
  fields["name"] = ToPython(column.name);
  fields["type"] = column.type;
  fields["guessed"] = column.guessed;
  fields["count"] = column.count;
  fields["nulls"] = column.nulls;
  fields["placeholders"] = column.placeholders;
  fields["misfits"] = column.misfits;
  fields["misfit_examples"] = TupleOf(column.misfit_examples, ToPython);
  fields["nans"] = column.nans;
  fields["infinities"] = column.infinities;
  fields["min"] = ValueToPython(column.min);
  fields["max"] = ValueToPython(column.max);
  fields["mean"] = nb::cast(column.mean);
  fields["stddev"] = nb::cast(column.stddev);
  fields["lengths"] = nb::none();
  if (const auto& of = column.lengths)
    fields["lengths"] = nb::make_tuple(of->min, of->max, of->mean);
  fields["pattern"] = column.pattern.empty() ? nb::none() : nb::object(ToPython(column.pattern));
  fields["estimated"] = column.estimated;
  fields["distinct"] = nb::cast(column.distinct);
  fields["quantiles"] = TupleOf(column.quantiles, [](const ColumnProfile::Quantile& at) {
    return nb::make_tuple(at.percent, ValueToPython(at.value));
  });
  fields["histogram"] = TupleOf(column.histogram, [](const ColumnProfile::Bin& bin) {
    return nb::make_tuple(ValueToPython(bin.low), ValueToPython(bin.high), bin.count);
  });
  fields["frequent"] = TupleOf(column.frequent, [](const ColumnProfile::Frequent& entry) {
    return nb::make_tuple(ValueToPython(entry.value), entry.count);
  });
  return fields;
}

}  // namespace

void DefineProfiles(nb::module_& module) {
  using Measured = ProfileWithPlaceholders;
  nb::class_<Measured>(module, "Profile")
      .def_ro("rows", &Profile::rows)
      .def("notes", [](const Measured& self) { return TupleOf(self.notes, ToPython); })
      .def("columns", [](const Measured& self) { return TupleOf(self.columns, ColumnToPython); })
      .def("to_json", &Profile::ToJson)
      .def("suggest", [](const Measured& self, int64_t now, const std::string& settings,
                         nb::handle try_suite) {
        return internal::SuggestSuite(self, Timestamp{now}, settings, [&](const std::string& json) {
          return nb::cast<std::optional<std::vector<std::string>>>(try_suite(json));
        });
      });
  module.def(
      "profile",
      [](const Data& data, nb::handle run, nb::handle cluster) {
        const RunOptions options = RunOptionsOf(run);
        const std::unique_ptr<Executor> executor = ExecutorOf(cluster);
        return Unlocked([&] { return internal::ProfileOn(executor.get(), data, options); });
      },
      nb::arg(), nb::arg(), nb::arg().none());
}

}  // namespace parshall::python
