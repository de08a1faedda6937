#include <arrow/record_batch.h>
#include <arrow/table.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>

#include "arrays.h"
#include "functions.h"
#include "module.h"
#include "streams.h"
#include "user_code.h"

namespace parshall::python {
namespace {

/// Converts a parshall.Column by its `_parts()`.
Column ColumnOf(nb::handle column) {
  const nb::object parts = column.attr("_parts")();
  Column converted(nb::cast<std::string>(parts[0]));
  converted.name = nb::cast<std::optional<std::string>>(parts[1]);
  for (const auto& [key, function] : nb::cast<nb::dict>(parts[2])) {
    const auto name = nb::cast<std::string>(key);
    if (nb::isinstance<Udf>(function)) {
      converted.functions.udfs.emplace(name, nb::cast<Udf&>(function));
    } else {
      converted.functions.udafs.emplace(name, nb::cast<Udaf&>(function));
    }
  }
  return converted;
}

std::vector<Column> ColumnsOf(const nb::list& list) {
  std::vector<Column> columns;
  for (const nb::handle column : list) columns.push_back(ColumnOf(column));
  return columns;
}

void DefineSession(nb::module_& module) {
  const nb::call_guard<Unlock> unlocked;
  nb::class_<Session>(module, "Session")
      .def("__init__",
           [](Session* self, int threads, int64_t memory_limit, int max_attempts,
              const nb::bytes& spill) {
             new (self) Session({.threads = threads,
                                 .memory_limit = memory_limit,
                                 .max_attempts = max_attempts,
                                 .spill_directory = StringOf(spill),
                                 .on_progress = [](const Progress&) { CheckSignals(); }});
           })
      .def("id", &Session::id)
      .def("read", &Session::Read, unlocked)
      .def("load", &Session::Load, unlocked)
      .def("register",
           nb::overload_cast<const std::string&, const Udf&>(&Session::Register, nb::const_))
      .def("register",
           nb::overload_cast<const std::string&, const Udaf&>(&Session::Register, nb::const_))
      .def("create_view", &Session::CreateOrReplaceTempView)
      .def("sql", &Session::Sql);
}

void DefineTransformations(nb::class_<Frame>& frame) {
  frame
      .def("select",
           [](Frame& self, const nb::list& columns) { return self.Select(ColumnsOf(columns)); })
      .def("with_column", [](Frame& self, const std::string& name,
                             nb::handle column) { return self.WithColumn(name, ColumnOf(column)); })
      .def("filter",
           [](Frame& self, nb::handle condition) { return self.Filter(ColumnOf(condition)); })
      .def("limit", &Frame::Limit)
      .def("agg",
           [](Frame& self, const nb::list& keys, const nb::list& columns) {
             return self.GroupBy(ColumnsOf(keys)).Agg(ColumnsOf(columns));
           })
      .def("observe",
           [](Frame& self, const Observation& observation, const nb::list& columns) {
             return self.Observe(observation, ColumnsOf(columns));
           })
      .def("map",
           [](Frame& self, const nb::object& adapter, nb::handle schema) {
             return self.MapInArrow(WrapPartitionFunction(adapter), SchemaFromPython(schema));
           })
      .def("apply",
           [](Frame& self, const nb::list& keys, const nb::object& adapter, nb::handle schema) {
             return self.GroupBy(ColumnsOf(keys))
                 .ApplyInArrow(WrapGroupFunction(adapter), SchemaFromPython(schema));
           });
}

void DefineActions(nb::class_<Frame>& frame) {
  frame.def("schema", [](Frame& self) { return SchemaToPython(*self.schema()); })
      .def("explain", [](Frame& self) { return ToPython(self.Explain()); })
      .def("count", &Frame::Count, nb::call_guard<Unlock>())
      .def("to_data", &Frame::ToData)
      .def("table",
           [](Frame& self) {
             const auto table = Unlocked([&] { return self.ToTable(); });
             return ExportStream(std::make_shared<arrow::TableBatchReader>(table));
           })
      .def("stream", [](Frame& self) { return ExportStream(self.ToStream()); })
      .def("write_parquet", [](Frame& self, const nb::bytes& path, int mode) {
        Unlocked(
            [&, text = StringOf(path)] { self.WriteParquet(text, static_cast<WriteMode>(mode)); });
      });
}

}  // namespace

void DefineFrames(nb::module_& module) {
  DefineSession(module);
  nb::class_<Frame> frame(module, "Frame");
  DefineTransformations(frame);
  DefineActions(frame);
  nb::class_<Observation>(module, "Observation")
      .def(nb::init<std::string>())
      .def("get",
           [](Observation& self) { return BatchToPython(Unlocked([&] { return self.Get(); })); });
}

}  // namespace parshall::python
