#include "parshall/source/files/shard.h"

#include <arrow/buffer.h>
#include <arrow/io/memory.h>
#include <arrow/ipc/dictionary.h>
#include <arrow/ipc/reader.h>
#include <arrow/ipc/writer.h>
#include <arrow/type.h>
#include <arrow/util/key_value_metadata.h>

#include "parshall/base/arrow_status.h"
#include "parshall/base/strings.h"
#include "parshall/types/arrow_vector.h"
#include "parshall/types/to_arrow.h"

namespace parshall {
namespace {

constexpr const char* kDeclared = "declared";
constexpr const char* kRespelled = "respelled";
constexpr const char* kCodes = "codes";
constexpr const char* kNanos = "nanoseconds";
constexpr const char* kValues = "stands for values";
constexpr const char* kThousands = "thousands";
constexpr const char* kEitherMark = "either mark";
constexpr const char* kDoubt = "doubt";
constexpr const char* kSparesText = "spares text";

/// A guessed column travels as a field that is not nullable, which no other then is.
arrow::FieldVector FieldsOf(const Schema& schema) {
  arrow::FieldVector fields;
  for (const auto& [name, type] : schema) {
    ArrowTypePtr stored = type.stored;
    if (type.guessed && type.is(Kind::kStruct)) stored = arrow::struct_(FieldsOf(*type.fields));
    if (type.guessed && type.is(Kind::kArray)) stored = arrow::list(arrow::null());
    fields.push_back(arrow::field(name, stored ? stored : TypeToArrow(type), !type.guessed));
    const auto mark = [&](const char* key, const std::string& value = "") {
      fields.back() = fields.back()->WithMergedMetadata(arrow::key_value_metadata({key}, {value}));
    };
    if (type.doubt) mark(kDoubt, type.doubt->message);
    if (type.doubt && type.doubt->spares_text) mark(kSparesText);
    if (type.guessed && type.stored) mark(kDeclared);
    if (type.guessed && type.respelled) mark(kRespelled);
    if (type.guessed && type.codes) mark(kCodes);
    if (type.guessed && type.stands_for_values) mark(kValues);
    if (type.guessed && type.nanos) mark(kNanos);
    if (type.guessed && type.marks != OpenMarks::kNone)
      mark(type.marks == OpenMarks::kEither ? kEitherMark : kThousands);
  }
  return fields;
}

Schema SchemaOf(const arrow::FieldVector& fields) {
  Schema schema = SchemaFromArrow(fields);
  for (size_t i = 0; i < fields.size(); ++i) {
    Type& type = schema[i].type;
    const bool guessed = !fields[i]->nullable();
    if (guessed && type.is(Kind::kStruct))
      type = Type::Struct(SchemaOf(fields[i]->type()->fields()));
    const auto& marks = fields[i]->metadata();
    if (marks && marks->Contains(kDoubt)) {
      type.doubt =
          std::make_shared<Doubt>(Doubt{Unwrap(marks->Get(kDoubt)), marks->Contains(kSparesText)});
    }
    if (!guessed) continue;
    type.guessed = true;
    const auto has = [&](const char* key) { return marks && marks->Contains(key); };
    type.stored = has(kDeclared) ? fields[i]->type() : nullptr;
    type.respelled = has(kRespelled);
    type.codes = has(kCodes);
    type.stands_for_values = has(kValues);
    type.nanos = has(kNanos);
    if (has(kThousands)) type.marks = OpenMarks::kThousands;
    if (has(kEitherMark)) type.marks = OpenMarks::kEither;
  }
  return schema;
}

}  // namespace

std::string Fingerprint(const FileReading& reading, const Schema& schema) {
  std::map<std::string, std::string> by_name;
  for (const auto& [column, spelling] : reading.spellings) {
    if (spelling.marks == OpenMarks::kEither && spelling.guessed)
      by_name[schema[column].name] = "either mark";
    if (!spelling.changes_cells()) continue;
    by_name[schema[column].name] = spelling.reads_dates()
                                       ? spelling.date_pattern
                                       : std::to_string(static_cast<int>(spelling.numbers));
  }
  std::string key;
  for (const auto& [name, how] : by_name) key += Concat("\n", name, "\n", how);
  return key;
}

std::string SchemaToBytes(const Schema& schema) {
  return Unwrap(arrow::ipc::SerializeSchema(arrow::Schema(FieldsOf(schema))))->ToString();
}

Schema SchemaFromBytes(std::string_view bytes) {
  arrow::io::BufferReader input(arrow::Buffer::FromString(std::string(bytes)));
  arrow::ipc::DictionaryMemo dictionaries;
  return SchemaOf(Unwrap(arrow::ipc::ReadSchema(&input, &dictionaries))->fields());
}

}  // namespace parshall
