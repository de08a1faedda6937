#include "parshall/aggregate/buffer_fields.h"

#include <arrow/array/array_binary.h>
#include <arrow/array/array_nested.h>
#include <arrow/array/array_primitive.h>
#include <arrow/array/builder_binary.h>
#include <arrow/array/util.h>
#include <arrow/scalar.h>

#include "parshall/base/arrow_status.h"
#include "parshall/base/overloaded.h"

namespace parshall {
namespace {

using ScalarPtr = std::shared_ptr<arrow::Scalar>;

ScalarPtr ToScalar(const FieldValue& value) {
  return std::visit(Overloaded{
                        [](const std::string& bytes) -> ScalarPtr {
                          return std::make_shared<arrow::BinaryScalar>(bytes);
                        },
                        [](const std::vector<std::string>& parts) -> ScalarPtr {
                          arrow::BinaryBuilder builder;
                          Require(builder.AppendValues(parts));
                          return std::make_shared<arrow::ListScalar>(Unwrap(builder.Finish()));
                        },
                        [](auto number) -> ScalarPtr { return arrow::MakeScalar(number); },
                    },
                    value);
}

FieldValue FirstValue(const arrow::Array& array) {
  const arrow::Type::type id = array.type_id();
  if (id == arrow::Type::INT64) return static_cast<const arrow::Int64Array&>(array).Value(0);
  if (id == arrow::Type::DOUBLE) return static_cast<const arrow::DoubleArray&>(array).Value(0);
  if (id == arrow::Type::BINARY) return static_cast<const arrow::BinaryArray&>(array).GetString(0);
  if (!array.type()->Equals(arrow::list(arrow::binary()))) DamagedBuffer();
  const auto values = static_cast<const arrow::ListArray&>(array).value_slice(0);
  std::vector<std::string> parts;
  for (const auto part : static_cast<const arrow::BinaryArray&>(*values)) {
    parts.emplace_back(part.value_or(""));
  }
  return parts;
}

}  // namespace

std::shared_ptr<arrow::Array> FieldsToArrow(const BufferFields& fields) {
  arrow::ArrayVector children;
  std::vector<std::string> names;
  for (const auto& [name, value] : fields) {
    names.push_back(name);
    children.push_back(Unwrap(arrow::MakeArrayFromScalar(*ToScalar(value), 1)));
  }
  return Unwrap(arrow::StructArray::Make(children, names));
}

BufferFields FieldsFromArrow(const arrow::Array& array) {
  if (array.type_id() != arrow::Type::STRUCT || array.length() != 1) DamagedBuffer();
  BufferFields fields;
  for (int i = 0; i < array.num_fields(); ++i) {
    fields.emplace_back(array.type()->field(i)->name(),
                        FirstValue(*static_cast<const arrow::StructArray&>(array).field(i)));
  }
  return fields;
}

}  // namespace parshall
