#include "selected.h"

#include <arrow/array/data.h>
#include <arrow/record_batch.h>
#include <arrow/type.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <utility>

#include "arrays.h"
#include "parshall/base/arrow_status.h"
#include "parshall/source/selected_source.h"

namespace parshall::python {
namespace {

/// As CallPython, but a parshall.Error keeps its message and its kind.
template <class Body>
auto CallTable(Body body) {
  return CallPython(ErrorKind::kData, [&] {
    try {
      return body();
    } catch (const nb::python_error& error) {
      if (!error.matches(nb::module_::import_("parshall._base.errors").attr("Error"))) throw;
      throw Error(KindNamed(nb::cast<std::string>(error.value().attr("kind"))),
                  nb::cast<std::string>(nb::str(error.value())));
    }
  });
}

/// The batches of a Python generator, which does nothing until it is pulled.
class GeneratedBatches final : public arrow::RecordBatchReader {
 public:
  explicit GeneratedBatches(const nb::object& schema_and_batches)
      : schema_(SchemaFromPython(schema_and_batches[0])), batches_(Share(schema_and_batches[1])) {}

  std::shared_ptr<arrow::Schema> schema() const override { return schema_; }

  arrow::Status ReadNext(BatchPtr* batch) override {
    try {
      *batch = CallTable([this]() -> BatchPtr {
        const nb::object next = nb::steal(PyIter_Next(batches_->ptr()));
        if (PyErr_Occurred() != nullptr) throw nb::python_error();
        return next.is_valid() ? AsDeclared(*BatchFromPython(next)) : nullptr;
      });
    } catch (...) {
      return StatusOfException();
    }
    return arrow::Status::OK();
  }

 private:
  /// A batch may have more columns after those of the schema, as it needs one to have rows.
  BatchPtr AsDeclared(const arrow::RecordBatch& batch) const {
    Arrays columns = batch.column_data();
    columns.resize(schema_->num_fields());
    for (int i = 0; i < schema_->num_fields(); ++i) {
      if (columns[i] && columns[i]->type->Equals(*schema_->field(i)->type())) continue;
      throw Error(ErrorKind::kData, "the type of the column '" + schema_->field(i)->name() +
                                        "' has changed since the data was opened");
    }
    return arrow::RecordBatch::Make(schema_, batch.num_rows(), std::move(columns));
  }

  std::shared_ptr<arrow::Schema> schema_;
  SharedObject batches_;
};

}  // namespace

Data FromSelected(const nb::object& table, const std::string& settings) {
  const SharedObject shared = Share(table);
  const auto schema = [shared] {
    return CallTable([&] { return SchemaFromPython(shared->attr("schema")()); });
  };
  const auto open = [shared](const std::vector<int>& fields) {
    return CallTable(
        [&] { return std::make_shared<GeneratedBatches>(shared->attr("start")(fields)); });
  };
  return internal::DataOfSelected(
      {.name = nb::cast<std::string>(table.attr("name")),
       .description = nb::cast<std::string>(table.attr("description")),
       .paths = StringsOf(table.attr("paths")),
       .notes = nb::cast<std::vector<std::string>>(table.attr("notes")),
       .schema = schema,
       .open = open,
       .options = settings.empty() ? ReadOptions() : *Suite().ReadWith(settings).read_options()});
}

}  // namespace parshall::python
