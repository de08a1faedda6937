#include "remote_checks.h"

#include <nanobind/stl/map.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "arrays.h"
#include "checks.h"
#include "parshall/remote/remote.h"
#include "run_options.h"
#include "states.h"
#include "user_code.h"

namespace parshall::python {

using internal::RemoteScan;
using internal::RemoteTask;

nb::bytes ToBytes(const std::string& bytes) { return nb::bytes(bytes.data(), bytes.size()); }
std::string_view ViewOf(const nb::bytes& bytes) { return {bytes.c_str(), bytes.size()}; }

internal::RunRemotely Runner(nb::handle run) {
  return [run](const RemoteScan& scan) {
    return CallUser([&] {
      const nb::object answer = run(RemoteScan(scan));
      const nb::object totals = answer[1];
      internal::RemoteResult result{.scans = nb::cast<int64_t>(answer[0])};
      if (!nb::isinstance<nb::list>(totals)) {
        result.aggregates = BatchFromPython(totals);
        return result;
      }
      for (const nb::handle partial : totals) {
        result.partials.emplace_back(ViewOf(nb::cast<nb::bytes>(partial)));
      }
      for (const nb::handle partial :
           nb::len(answer) > 2 ? nb::object(answer[2]) : nb::object(nb::list())) {
        result.key_partials.emplace_back(ViewOf(nb::cast<nb::bytes>(partial)));
      }
      return result;
    });
  };
}

namespace {

Arrays ArraysOf(const nb::list& arrays) {
  Arrays columns;
  for (const nb::handle array : arrays) columns.push_back(ArrayFromPython(array));
  return columns;
}

void DefineTask(nb::module_& module) {
  nb::class_<RemoteTask>(module, "RemoteTask")
      .def("__init__", [](RemoteTask* self, const Suite& suite,
                          const nb::bytes& plan) { new (self) RemoteTask(suite, ViewOf(plan)); })
      .def("add_shard",
           [](RemoteTask& self, const nb::bytes& shard) {
             Unlocked([&, bytes = ViewOf(shard)] { self.AddShard(bytes); });
           })
      .def("add_rows",
           [](RemoteTask& self, const nb::list& arrays, int64_t rows) {
             const Arrays columns = ArraysOf(arrays);
             Unlocked([&] { self.AddRows(columns, rows); });
           })
      .def("add_partial",
           [](RemoteTask& self, const nb::bytes& partial) { self.AddPartial(ViewOf(partial)); })
      .def("add_reference",
           [](RemoteTask& self, const std::string& table, const nb::list& arrays, int64_t rows) {
             const Arrays columns = ArraysOf(arrays);
             Unlocked([&] { self.AddReference(table, columns, rows); });
           })
      .def("next_parcel",
           [](RemoteTask& self) -> nb::object {
             const auto parcel = self.NextParcel();
             if (!parcel) return nb::none();
             return nb::make_tuple(parcel->first, ToBytes(parcel->second));
           })
      .def("add_parcel",
           [](RemoteTask& self, const nb::bytes& parcel) { self.AddParcel(ViewOf(parcel)); })
      .def("count_keys", [](RemoteTask& self) { Unlocked([&] { self.CountKeys(); }); })
      .def("take", [](RemoteTask& self) { return ToBytes(self.Take()); });
}

}  // namespace

void DefineRemoteChecks(nb::module_& module) {
  DefineTask(module);
  nb::class_<RemoteScan>(module, "RemoteScan")
      .def_prop_ro("plan", [](const RemoteScan& scan) { return ToBytes(scan.plan); })
      .def_prop_ro("shards",
                   [](const RemoteScan& scan) {
                     nb::list shards;
                     for (const std::string& shard : scan.shards) shards.append(ToBytes(shard));
                     return shards;
                   })
      .def_prop_ro("parcels",
                   [](const RemoteScan& scan) {
                     nb::list parcels;
                     for (const auto& [bucket, parcel] : scan.parcels)
                       parcels.append(nb::make_tuple(bucket, ToBytes(parcel)));
                     return parcels;
                   })
      .def_ro("holds_keys", &RemoteScan::holds_keys)
      .def_ro("reference_columns", &RemoteScan::reference_columns)
      .def_ro("tasks", &RemoteScan::tasks)
      .def_ro("columns", &RemoteScan::columns)
      .def_ro("spark_columns", &RemoteScan::spark_columns)
      .def_ro("spark_aggregates", &RemoteScan::spark_aggregates)
      .def_ro("spark_cases", &RemoteScan::spark_cases);
  module.def("spark_cases", internal::ListedSparkCases);
  module.def("run_on_files",
             [](const Suite& suite, const Data& files, nb::handle scan, nb::handle run) {
               const RunOptions options = RunOptionsOf(run);
               const auto keeper = KeeperOf(run);
               return ReportToPython(Unlocked(
                   [&] { return RunOnFiles(suite, files, Runner(scan), options, keeper.get()); }));
             });
  module.def(
      "run_on_frame", [](const Suite& suite, nb::handle schema, nb::handle scan, nb::handle run) {
        const RunOptions options = RunOptionsOf(run);
        const auto fields = SchemaFromPython(schema);
        const auto keeper = KeeperOf(run);
        return ReportToPython(Unlocked(
            [&] { return RunOnFrame(suite, *fields, Runner(scan), options, keeper.get()); }));
      });
  module.def("plan_frame", [](const Suite& suite, nb::handle schema, nb::handle run) {
    return internal::PlanFrame(suite, *SchemaFromPython(schema), RunOptionsOf(run));
  });
}

}  // namespace parshall::python
