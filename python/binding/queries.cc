#include "queries.h"

#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "arrays.h"
#include "checks.h"
#include "parshall/check/sql/selection.h"
#include "user_code.h"

namespace parshall::python {
namespace {

using internal::RowSelection;

/// The fields of a parshall._sql.query.Query. Its functions must not be called after the query.
nb::dict QueryToPython(const SqlQuery& query, SqlTables& tables) {
  nb::dict params;
  for (const auto& [name, value] : query.params) params[ToPython(name)] = ValueToPython(value);
  nb::dict fields;
  fields["text"] = ToPython(query.text);
  fields["params"] = params;
  fields["conditions"] = query.conditions;
  fields["now"] = query.now.micros_since_epoch;
  fields["threads"] = query.threads;
  fields["memory_limit"] = query.memory_limit;
  fields["spill_directory"] = ToBytes(query.spill_directory);
  fields["tables"] = tables.Names();
  fields["columns_of"] = nb::cpp_function([&tables](const std::string& table) {
    return Unlocked([&] { return tables.ColumnsOf(table); });
  });
  fields["refused"] = nb::cpp_function(
      [&tables](const std::string& table, const std::vector<std::string>& columns) {
        return Unlocked([&] { return tables.Refused(table, columns); });
      });
  fields["select"] = nb::cpp_function(
      [&tables](const std::string& table, const std::vector<std::string>& columns) {
        return ClassicData{Unlocked([&] { return tables.Select(table, columns); })};
      });
  return fields;
}

class PythonSqlEngine final : public SqlEngine {
 public:
  explicit PythonSqlEngine(nb::handle run) : run_(run) {}

  BatchPtr Run(const SqlQuery& query, SqlTables& tables) const override {
    const Gil gil;
    try {
      return BatchFromPython(run_.attr("answer")(QueryToPython(query, tables)));
    } catch (const nb::python_error& error) {
      // Whatever else was raised may quote a cell.
      if (!error.matches(nb::module_::import_("parshall._base.errors").attr("Error")))
        RethrowFromPython(error, ErrorKind::kData);
      throw Error(KindNamed(nb::cast<std::string>(error.value().attr("kind"))),
                  nb::cast<std::string>(nb::str(error.value())));
    }
  }

 private:
  nb::handle run_;
};

}  // namespace

std::shared_ptr<const SqlEngine> SqlEngineOf(nb::handle run) {
  return std::make_shared<PythonSqlEngine>(run);
}

void DefineQueries(nb::module_& module) {
  nb::class_<RowSelection>(module, "RowSelection")
      .def("__init__",
           [](RowSelection* self, const Data& data, const std::vector<std::string>& conditions,
              const nb::dict& given, int64_t now) {
             Params params;
             for (const auto [name, value] : given)
               params[nb::cast<std::string>(name)] = ValueFromPython(value);
             new (self) RowSelection(data, conditions, params, {now});
           })
      .def("columns", &RowSelection::columns)
      .def("select", [](const RowSelection& self, const nb::list& arrays, int64_t rows) {
        Arrays columns;
        for (const nb::handle array : arrays) columns.push_back(ArrayFromPython(array));
        return ArrayToPython(self.Select(columns, rows));
      });
}

}  // namespace parshall::python
