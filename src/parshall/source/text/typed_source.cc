#include "parshall/source/text/typed_source.h"

#include <arrow/array/data.h>
#include <arrow/buffer.h>
#include <arrow/type.h>

#include <unordered_map>

#include "parshall/base/error.h"
#include "parshall/base/json_scanner.h"
#include "parshall/base/strings.h"
#include "parshall/expr/cells/cells.h"
#include "parshall/source/source_wrapper.h"
#include "parshall/source/text/column.h"
#include "parshall/source/text/json/sparse.h"
#include "parshall/types/to_arrow.h"

namespace parshall {
namespace {

[[noreturn]] void Changed() {
  throw Error(ErrorKind::kData,
              "a cell no longer fits its column: a file has changed since it was opened");
}

void Keep(TextColumn& column, int64_t row, const JsonValue& value) {
  value.kind == JsonKind::kNull ? column.SetNull(row) : column.Set(row, value.text);
}

ArrayPtr Parse(const ArrayPtr& text, const ArrowTypePtr& type, OpenMarks marks = OpenMarks::kNone);

Arrays ParseMembers(const Vector& objects, const arrow::FieldVector& fields) {
  int64_t bytes = 0;
  objects.valid.ForEach([&](int64_t row) { bytes += std::ssize(objects.at<Text>(row)); });
  if (objects.size() > MostJsonRows(bytes, std::ssize(fields)))
    throw Error(ErrorKind::kData, WhyTooSparse(std::ssize(fields)));
  std::unordered_map<std::string_view, TextColumn> members;
  for (const auto& field : fields) members[field->name()];
  objects.valid.ForEach([&](int64_t row) {
    const auto keep = [&](Text key, const JsonValue& value) {
      const auto member = members.find(key);
      if (member == members.end()) Changed();
      Keep(member->second, row, value);
    };
    if (!JsonScanner().Scan(objects.at<Text>(row), JsonKind::kObject, keep)) Changed();
  });
  Arrays children;
  for (const auto& field : fields) {
    children.push_back(Parse(members[field->name()].Finish(objects.size()), field->type()));
  }
  return children;
}

ArrayPtr ParseLists(const Vector& lists, const ArrowTypePtr& type) {
  TextColumn elements;
  int32_t count = 0;
  std::vector<int32_t> ends = {0};
  const auto keep = [&](Text, const JsonValue& value) { Keep(elements, count++, value); };
  for (int64_t row = 0; row < lists.size(); ++row) {
    if (lists.valid[row] && !JsonScanner().Scan(lists.at<Text>(row), JsonKind::kArray, keep)) {
      Changed();
    }
    ends.push_back(count);
  }
  return arrow::ArrayData::Make(type, lists.size(),
                                {ToBitmap(lists.valid), arrow::Buffer::FromVector(std::move(ends))},
                                {Parse(elements.Finish(count), type->field(0)->type())});
}

ArrayPtr Parse(const ArrayPtr& text, const ArrowTypePtr& type, OpenMarks marks) {
  if (type->id() == arrow::Type::STRING || text->type->id() == arrow::Type::NA) return text;
  const VectorPtr cells = DecodeFlat(text, Kind::kString);
  if (type->id() == arrow::Type::LIST) return ParseLists(*cells, type);
  if (type->id() == arrow::Type::STRUCT) {
    return arrow::ArrayData::Make(type, cells->size(), {ToBitmap(cells->valid)},
                                  ParseMembers(*cells, type->fields()));
  }
  const Type meaning = TypeFromArrow(*type);
  const Vector values = FittingValues(*cells, meaning, marks);
  if (!values.faults.empty()) {
    throw Error(ErrorKind::kData,
                Concat("a cell is not ", meaning.ToString(), ": the source's types are wrong, or ",
                       "a file has changed since it was opened"));
  }
  return ToArrow(values, meaning);
}

class TypedSource final : public SourceWrapper {
 public:
  explicit TypedSource(std::shared_ptr<const Source> source)
      : SourceWrapper(std::move(source)), schema_(inner().schema()) {
    for (Field& field : schema_) field.type = ParsedAs(field.type, field.type);
  }

  const Schema& schema() const override { return schema_; }
  ArrowTypePtr arrow_type(int column) const override {
    const Type& type = inner().schema()[column].type;
    return type.is_guessed() ? TypeToArrow(type) : inner().arrow_type(column);
  }
  /// A worker would read the text, which this schema does not describe.
  std::string Save(const Unit& unit) const override {
    return Source::Save(unit);  // NOLINT(bugprone-parent-virtual-call)
  }

  std::unique_ptr<PartitionReader> Open(int64_t partition,
                                        const std::vector<int>& columns) const override {
    return Transformed(inner().Open(partition, columns), [this, columns](Batch& batch) {
      for (size_t i = 0; i < columns.size(); ++i) {
        const Type& type = inner().schema()[columns[i]].type;
        if (type.is_guessed())
          batch.columns[i] = Parse(batch.columns[i], TypeToArrow(type), TraitsOf(type).marks);
      }
    });
  }

 private:
  Schema schema_;
};

}  // namespace

std::shared_ptr<const Source> WithParsedText(std::shared_ptr<const Source> source) {
  return std::make_shared<TypedSource>(std::move(source));
}

ArrayPtr ParseText(const ArrayPtr& text, const ArrowTypePtr& type, OpenMarks marks) {
  return Parse(text, type, marks);
}

}  // namespace parshall
