#include "splits.h"

#include <arrow/record_batch.h>
#include <arrow/table.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "arrays.h"
#include "checks.h"
#include "parshall/base/arrow_status.h"
#include "parshall/remote/split.h"
#include "remote_checks.h"
#include "run_options.h"
#include "user_code.h"

namespace parshall::python {
namespace {

using internal::RemoteParts;
using internal::RemoteRouter;

/// Its schema and its batches, or None.
nb::object TableToPython(const std::shared_ptr<arrow::Table>& table) {
  if (!table) return nb::none();
  nb::list batches;
  arrow::TableBatchReader reader(table);
  while (const BatchPtr batch = Unwrap(reader.Next())) batches.append(BatchToPython(batch));
  return nb::make_tuple(batches, SchemaToPython(*table->schema()));
}

QuarantinePaths PathsOf(nb::handle paths) {
  const auto name = [](nb::handle path) { return std::string(ViewOf(nb::cast<nb::bytes>(path))); };
  QuarantinePaths given{.overwrite = nb::cast<bool>(paths.attr("overwrite"))};
  if (!paths.attr("passed").is_none()) given.passed = name(paths.attr("passed"));
  if (!paths.attr("failed").is_none()) given.failed = name(paths.attr("failed"));
  for (const nb::handle path : paths.attr("keep")) given.keep.push_back(name(path));
  return given;
}

internal::RouteRemotely Router(nb::handle route) {
  return [route](const internal::RemoteScan& scan, const std::string& orders) {
    const SharedObject compute = CallUser([&] { return Share(route(ToBytes(orders))); });
    return Runner(*compute)(scan);
  };
}

void DefineRemoteTypes(nb::module_& module) {
  nb::class_<RemoteParts>(module, "RemoteParts")
      .def_prop_ro("report", [](const RemoteParts& self) { return ReportToPython(self.report); })
      .def_prop_ro("doubt", [](const RemoteParts& self) { return ToPython(self.doubt); })
      .def_prop_ro("orders", [](const RemoteParts& self) { return ToBytes(self.orders); })
      .def_ro("passed_columns", &RemoteParts::passed_columns)
      .def_ro("marked_names", &RemoteParts::marked_names);
  nb::class_<RemoteRouter>(module, "RemoteRouter")
      .def("__init__",
           [](RemoteRouter* self, const Suite& suite, const nb::bytes& orders) {
             new (self) RemoteRouter(suite, ViewOf(orders));
           })
      .def_prop_ro("columns", &RemoteRouter::columns)
      .def_prop_ro("unchanged",
                   [](const RemoteRouter& self) { return SchemaToPython(*self.unchanged()); })
      .def("mark",
           [](const RemoteRouter& self, const nb::list& arrays, int64_t rows) -> nb::object {
             Arrays columns;
             for (const nb::handle array : arrays) columns.push_back(ArrayFromPython(array));
             return ArraysToPython({Unlocked([&] { return self.Mark(columns, rows); })})[0];
           })
      .def(
          "route",
          [](RemoteRouter& self, const nb::bytes& shard, internal::RemoteTask* task) {
            Unlocked([&, bytes = ViewOf(shard)] { self.Route(bytes, task); });
          },
          nb::arg(), nb::arg().none())
      .def(
          "finish",
          [](RemoteRouter& self, internal::RemoteTask* task) { return ToBytes(self.Finish(task)); },
          nb::arg().none())
      .def("next_kept", [](RemoteRouter& self) {
        const BatchPtr batch = self.NextKept();
        return batch ? BatchToPython(batch) : nb::none();
      });
}

void DefineRemoteRuns(nb::module_& module) {
  module.def("quarantine_on_files", [](const Suite& suite, const Data& files, nb::handle paths,
                                       nb::handle scan, nb::handle route, nb::handle run) {
    const RunOptions options = RunOptionsOf(run);
    return ReportToPython(Unlocked([&, given = PathsOf(paths)] {
      return QuarantineOnFiles(suite, files, given, Runner(scan), Router(route), options);
    }));
  });
  module.def("split_on_files", [](const Suite& suite, const Data& files, nb::handle scan,
                                  nb::handle route, nb::handle run) {
    const RunOptions options = RunOptionsOf(run);
    return Unlocked(
        [&] { return SplitOnFiles(suite, files, Runner(scan), Router(route), options); });
  });
  module.def("split_on_frame",
             [](const Suite& suite, nb::handle schema, nb::handle scan, nb::handle run) {
               const RunOptions options = RunOptionsOf(run);
               const auto fields = SchemaFromPython(schema);
               return Unlocked([&] { return SplitOnFrame(suite, *fields, Runner(scan), options); });
             });
}

}  // namespace

void DefineSplits(nb::module_& module) {
  DefineRemoteTypes(module);
  DefineRemoteRuns(module);
  module.def("split", [](const Suite& suite, const Data& data, nb::handle run) {
    const RunOptions options = RunOptionsOf(run);
    const Parts parts = Unlocked([&] { return Split(suite, data, options); });
    return nb::make_tuple(ReportToPython(parts.report), ToPython(parts.doubt),
                          TableToPython(parts.passed), TableToPython(parts.failed),
                          TableToPython(parts.warned));
  });
  module.def(
      "quarantine", [](const Suite& suite, const Data& data, nb::handle paths, nb::handle run) {
        const RunOptions options = RunOptionsOf(run);
        return ReportToPython(Unlocked(
            [&, given = PathsOf(paths)] { return Quarantine(suite, data, given, options); }));
      });
}

}  // namespace parshall::python
