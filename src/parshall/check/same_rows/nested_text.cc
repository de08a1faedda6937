#include "parshall/check/same_rows/nested_text.h"

#include <arrow/array/data.h>

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "parshall/base/calendar.h"
#include "parshall/base/json_scanner.h"
#include "parshall/base/json_text.h"
#include "parshall/base/spans.h"
#include "parshall/base/strings.h"
#include "parshall/check/keys/spelling.h"
#include "parshall/expr/cells/cells.h"
#include "parshall/expr/functions/nested.h"
#include "parshall/expr/kernel.h"
#include "parshall/expr/nanoseconds.h"
#include "parshall/expr/wrapped_times.h"
#include "parshall/types/arrow_types.h"
#include "parshall/types/arrow_vector.h"

namespace parshall {
namespace {

using JsonTexts = std::vector<std::string>;
constexpr const char* kJsonNull = "null";

std::string JsonArrayOf(const JsonTexts& elements) { return Concat("[", Join(elements, ","), "]"); }

std::string JsonObjectOf(JsonTexts members) {
  std::ranges::sort(members);
  return Concat("{", Join(members, ","), "}");
}

std::string JsonMemberOf(const std::string& key, const std::string& value) {
  return Concat(key.starts_with('"') ? key : JsonString(key), ":", value);
}

/// The text of a number, a time or a string, of which `meaning` says which.
std::string JsonLeaf(Text text, const Type& meaning) {
  if (meaning.is_number()) {
    const std::optional<double> real = meaning.is_floating() ? ParseDouble(text) : std::nullopt;
    const bool is_float = meaning.is(Kind::kFloat);
    const std::string digits =
        real ? FormatLikeJava(is_float ? static_cast<float>(*real) : *real, is_float)
             : std::string(text);
    return PlainNumber(digits).value_or(digits);
  }
  std::optional<std::string> respelled;
  if (meaning.is_datetime()) respelled = PlainTimestamp(text);
  if (meaning.is_duration() || IsTimeOfDay(meaning)) respelled = PlainClock(text);
  return JsonString(respelled.value_or(std::string(text)));
}

JsonTexts TypedLeaves(const Vector& wrapped, const Type& declared) {
  const Type type = KeepingNanos(declared);
  const bool in_nanos = type.is_opaque();
  if (in_nanos && declared.is_opaque() && !IsTimeOfDay(declared))
    TypeError(Concat("type error: ", Described(declared), " cannot be compared with another type"));
  auto values =
      std::make_shared<const Vector>(in_nanos ? DecodeNanos(wrapped) : Decode(wrapped, type));
  JsonTexts texts(wrapped.size(), kJsonNull);
  (wrapped.valid & values->valid).ForEach([&](int64_t row) {
    const Scalar value = ScalarAt(*values, in_nanos ? Kind::kBigInt : type, row);
    std::string text = ToString(ToValue(value, type));
    if (declared.is_duration() || IsTimeOfDay(declared)) {
      text = ClockText(Int128{std::get<int64_t>(value)} * (in_nanos ? 1 : 1000));
    } else if (in_nanos) {
      text = NanosText(std::get<int64_t>(value), /*is_duration=*/false);
    }
    texts[row] = type.is(Kind::kBoolean) ? text : JsonLeaf(text, declared);
  });
  return texts;
}

JsonTexts TypedTexts(const Vector& wrapped, const Type& type);

JsonTexts TextsOfStructs(const Vector& wrapped, const Schema& fields) {
  std::vector<JsonTexts> members(wrapped.size());
  for (size_t i = 0; i < fields.size(); ++i) {
    const JsonTexts values = TypedTexts(FieldOf(wrapped, i), fields[i].type);
    for (size_t row = 0; row < values.size(); ++row) {
      if (values[row] != kJsonNull)
        members[row].push_back(JsonMemberOf(JsonString(fields[i].name), values[row]));
    }
  }
  JsonTexts texts(wrapped.size(), kJsonNull);
  wrapped.valid.ForEach([&](int64_t row) { texts[row] = JsonObjectOf(std::move(members[row])); });
  return texts;
}

JsonTexts TextsOfCollections(const Vector& wrapped, const Type& type) {
  // The child may be far longer than these rows' part of it.
  int64_t first = INT64_MAX;
  int64_t end = 0;
  wrapped.valid.ForEach([&](int64_t row) {
    const auto [start, size] = EntriesAt(*wrapped.array, row);
    first = std::min(first, start);
    end = std::max(end, start + size);
  });
  const Vector child = Wrap(wrapped.array->child_data[0]->Slice(first, end - first));
  const Type entry = EntryType(type);
  const bool is_map = type.is(Kind::kMap);
  JsonTexts entries =
      is_map ? TypedTexts(FieldOf(child, 1), (*entry.fields)[1].type) : TypedTexts(child, entry);
  if (is_map) {
    const JsonTexts keys = TypedTexts(FieldOf(child, 0), (*entry.fields)[0].type);
    std::ranges::transform(keys, entries, entries.begin(), JsonMemberOf);
  }
  JsonTexts texts(wrapped.size(), kJsonNull);
  wrapped.valid.ForEach([&](int64_t row) {
    const auto [start, size] = EntriesAt(*wrapped.array, row);
    const JsonTexts own(entries.begin() + start - first, entries.begin() + start - first + size);
    texts[row] = is_map ? JsonObjectOf(own) : JsonArrayOf(own);
  });
  return texts;
}

JsonTexts TypedTexts(const Vector& wrapped, const Type& type) {
  if (!wrapped.valid.Any()) return {static_cast<size_t>(wrapped.size()), kJsonNull};
  if (type.is(Kind::kStruct)) return TextsOfStructs(wrapped, *type.fields);
  const bool has_entries = type.is(Kind::kArray) || type.is(Kind::kMap);
  return has_entries ? TextsOfCollections(wrapped, type) : TypedLeaves(wrapped, type);
}

/// The type of an element or a member, or Kind::kNull if `meaning` does not say.
Type MeaningWithin(const Type& meaning, Text key) {
  if (meaning.is(Kind::kArray)) return EntryType(meaning);
  if (meaning.is(Kind::kMap)) return (*EntryType(meaning).fields)[1].type;
  if (!meaning.fields) return Kind::kNull;
  const auto field = std::ranges::find(*meaning.fields, key, &Field::name);
  return field != meaning.fields->end() ? field->type : Kind::kNull;
}

/// What is not JSON stays as it is.
std::string RespelledJson(const JsonValue& value, const Type& meaning) {
  if (value.kind == JsonKind::kNull) return kJsonNull;
  if (value.kind == JsonKind::kBoolean) return std::string(value.text);
  if (value.kind == JsonKind::kString) return JsonLeaf(value.text, meaning);
  if (value.kind == JsonKind::kNumber)
    return JsonLeaf(value.text, meaning.is_floating() ? meaning : Kind::kDecimal);
  const bool is_array = value.kind == JsonKind::kArray;
  JsonTexts parts;
  JsonScanner scanner;
  const bool is_json = scanner.Scan(value.text, value.kind, [&](Text key, const JsonValue& part) {
    const std::string text = RespelledJson(part, MeaningWithin(meaning, key));
    if (is_array) {
      parts.push_back(text);
    } else if (part.kind != JsonKind::kNull || meaning.is(Kind::kMap)) {
      parts.push_back(JsonMemberOf(JsonString(key), text));
    }
  });
  if (!is_json) return std::string(value.text);
  return is_array ? JsonArrayOf(parts) : JsonObjectOf(std::move(parts));
}

}  // namespace

const Expr* AsNestedText(ExprPool& pool, const Expr* column, const Type& other) {
  const Type meaning = other.stored ? other : Kind::kNull;
  const Operation op(Op::kOneSpelling, {"of JSON beside " + ComparableName(meaning)});
  if (Written(column)->type.is(Kind::kString)) {
    return pool.Call(
        op, Kind::kString, {Written(column)}, RowKernel<std::string, Text>([meaning](Text text) {
          const JsonKind kind = Trim(text).starts_with('[') ? JsonKind::kArray : JsonKind::kObject;
          return RespelledJson({kind, text}, meaning);
        }));
  }
  return pool.Call(op, Kind::kString, {column}, [type = column->type](const Inputs& in) {
    const JsonTexts texts = TypedTexts(*in[0], type);
    return Produce<std::string>(in[0]->valid, [&](int64_t row) { return texts[row]; });
  });
}

}  // namespace parshall
