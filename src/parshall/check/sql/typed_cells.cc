#include "parshall/check/sql/typed_cells.h"

#include <arrow/array/data.h>
#include <arrow/type.h>

#include <algorithm>
#include <utility>

#include "parshall/base/data_error.h"
#include "parshall/base/spans.h"
#include "parshall/base/strings.h"
#include "parshall/check/text_remedies.h"
#include "parshall/expr/cells/cells.h"
#include "parshall/expr/cells/number_marks.h"
#include "parshall/source/source_wrapper.h"
#include "parshall/source/text/typed_source.h"
#include "parshall/types/arrow_types.h"
#include "parshall/types/to_arrow.h"

namespace parshall {
namespace {

/// Throws for the cell at this position among those of its path.
using RaiseMisfit =
    std::function<void(int64_t position, const CellForm& form, Text cell, const char* reason)>;

bool HoldsJson(const CellForm& form) {
  return form.type->id() == arrow::Type::LIST || form.type->id() == arrow::Type::STRUCT;
}

ArrowTypePtr WithTextLeaves(const CellForm& form) {
  if (!HoldsJson(form)) return arrow::utf8();
  arrow::FieldVector fields = form.type->fields();
  for (size_t i = 0; i < fields.size(); ++i)
    fields[i] = fields[i]->WithType(WithTextLeaves(form.parts[i]));
  return WithFields(form.type, fields);
}

Kernel ClockKernel(bool is_duration) {
  return RowKernel<int64_t, Text>([is_duration](Text cell) -> Outcome<int64_t> {
    const std::optional<Int128> nanos = is_duration ? ParseDuration(cell) : ParseTimeOfDay(cell);
    if (nanos) return static_cast<int64_t>(*nanos / 1000);
    return Failure{is_duration ? "not a duration" : "not a time of day", true};
  });
}

/// The kernel that a metric parses the cells with.
Kernel KernelOfMetric(const Type& type, bool is_declared) {
  if (is_declared) return CellKernel(type);
  ExprPool pool(0);
  return ParseCells(pool, pool.Input(0, Kind::kString), type, {})->kernel;
}

ArrayPtr TypedLeaf(const ArrayPtr& text, const CellForm& form, const RaiseMisfit& raise) {
  const arrow::Type::type id = form.type->id();
  if (id == arrow::Type::STRING && !form.placeholders_are_null) return text;
  const bool is_clock = id == arrow::Type::TIME64 || id == arrow::Type::DURATION;
  const Type type = is_clock ? Kind::kBigInt : TypeFromArrow(*form.type);
  const VectorPtr cells = DecodeFlat(text, Kind::kString);
  const Vector plain = ReadMarks(*cells, form.marks);
  Vector present = SameValues({&plain});
  plain.valid.ForEach([&](int64_t row) {
    if (IsPlaceholder(plain.at<Text>(row))) present.valid.Clear(row);
  });
  Vector values = (is_clock ? ClockKernel(id == arrow::Type::DURATION)
                            : KernelOfMetric(type, form.is_declared))({&present});
  values.Inherit(plain, Bits(values.size(), true));
  for (const Fault& fault : values.faults)
    fault.rows.ForEach([&](int64_t row) { raise(row, form, cells->at<Text>(row), fault.reason); });
  ArrayPtr array = ToArrow(values, type);
  array->type = form.type;
  return array;
}

/// `text` has the form's shape, with text for its leaves.
ArrayPtr TypedParts(const ArrayPtr& text, const CellForm& form, const RaiseMisfit& raise) {
  if (!HoldsJson(form)) return TypedLeaf(text, form, raise);
  const RaiseMisfit in_list = [&](int64_t element, const CellForm& part, Text cell, auto reason) {
    const int32_t* ends = text->GetValues<int32_t>(1) + 1;
    raise(std::upper_bound(ends, ends + text->length, element) - ends, part, cell, reason);
  };
  ArrayPtr typed = text->Copy();
  typed->type = form.type;
  for (size_t i = 0; i < form.parts.size(); ++i) {
    typed->child_data[i] = TypedParts(text->child_data[i], form.parts[i],
                                      form.type->id() == arrow::Type::LIST ? in_list : raise);
  }
  return typed;
}

class SourceOfTypedCells final : public SourceWrapper {
 public:
  SourceOfTypedCells(std::shared_ptr<const Source> source, std::map<int, CellForm> forms,
                     OnMisfit on_misfit)
      : SourceWrapper(std::move(source)),
        schema_(inner().schema()),
        forms_(std::move(forms)),
        on_misfit_(std::move(on_misfit)) {
    for (const auto& [column, form] : forms_) schema_[column].type = TypeFromArrow(*form.type);
  }

  const Schema& schema() const override { return schema_; }
  ArrowTypePtr arrow_type(int column) const override {
    return forms_.contains(column) ? forms_.at(column).type : inner().arrow_type(column);
  }

  std::unique_ptr<PartitionReader> Open(int64_t partition,
                                        const std::vector<int>& columns) const override {
    return Transformed(inner().Open(partition, columns), [this, columns, partition](Batch& batch) {
      for (size_t i = 0; i < columns.size(); ++i) {
        if (!forms_.contains(columns[i]) || batch.columns[i]->type->id() == arrow::Type::NA)
          continue;
        try {
          batch.columns[i] = Typed(batch.columns[i], forms_.at(columns[i]), batch, partition);
        } catch (const Error&) {
          on_misfit_(columns[i], std::current_exception());
        }
      }
    });
  }

 private:
  ArrayPtr Typed(const ArrayPtr& text, const CellForm& form, const Batch& batch,
                 int64_t partition) const {
    const auto raise = [&](int64_t row, const CellForm& part, Text cell, const char* reason) {
      const std::string place = Concat(batch.Place(FileOf(partition), row), ": ", part.path);
      const bool is_date = TypeFromArrow(*part.type).is_datetime();
      const std::string remedy =
          HoldsJson(form)
              ? Concat("; give ", TheTypesSetting(form.path), " to get the column as JSON text")
              : Concat("; list such cells in null_values", is_date ? ", give date_format," : ",",
                       " or give ", TheTypesSetting(form.path), " if the column is text");
      throw DataError(Concat(place, " is ", Quoted(cell), ", which is ", reason, remedy),
                      Concat(place, " is ", reason, remedy));
    };
    return TypedParts(ParseText(text, WithTextLeaves(form), OpenMarks::kNone), form, raise);
  }

  Schema schema_;
  std::map<int, CellForm> forms_;
  OnMisfit on_misfit_;
};

}  // namespace

std::shared_ptr<const Source> WithTypedCells(std::shared_ptr<const Source> source,
                                             std::map<int, CellForm> forms, OnMisfit on_misfit) {
  return std::make_shared<SourceOfTypedCells>(std::move(source), std::move(forms),
                                              std::move(on_misfit));
}

}  // namespace parshall
