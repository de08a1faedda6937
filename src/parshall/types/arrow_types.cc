#include "parshall/types/arrow_types.h"

#include <arrow/extension_type.h>
#include <arrow/type.h>
#include <arrow/type_traits.h>
#include <arrow/util/key_value_metadata.h>

#include <memory>
#include <utility>

#include "parshall/base/arrow_status.h"
#include "parshall/base/number.h"
#include "parshall/base/strings.h"
#include "parshall/base/utf8.h"
#include "parshall/types/arrow_vector.h"

namespace parshall {
namespace {

constexpr const char* kUnreadableExtension = "parshall.unreadable";

class UnregisteredExtension final : public arrow::ExtensionType {
 public:
  UnregisteredExtension(ArrowTypePtr storage, std::string name, std::string metadata)
      : ExtensionType(std::move(storage)), name_(std::move(name)), metadata_(std::move(metadata)) {}

  std::string extension_name() const override { return name_; }
  std::string Serialize() const override { return metadata_; }
  bool ExtensionEquals(const ExtensionType& other) const override {
    return other.extension_name() == name_ && other.Serialize() == metadata_ &&
           other.storage_type()->Equals(*storage_type());
  }
  std::shared_ptr<arrow::Array> MakeArray(ArrayPtr data) const override {
    return std::make_shared<arrow::ExtensionArray>(data);
  }
  arrow::Result<ArrowTypePtr> Deserialize(ArrowTypePtr storage,
                                          const std::string& metadata) const override {
    return std::make_shared<UnregisteredExtension>(std::move(storage), name_, metadata);
  }

 private:
  std::string name_;
  std::string metadata_;
};

const arrow::ExtensionType* AsExtension(const arrow::DataType* type) {
  const bool is_one = type != nullptr && type->id() == arrow::Type::EXTENSION;
  return is_one ? static_cast<const arrow::ExtensionType*>(type) : nullptr;
}

/// Whether an extension type is known to store something other than what it means.
bool IsEncoding(const std::string& name) {
  return name == "pandas.period" || name == "arrow.opaque" || name.starts_with("parquet.") ||
         name.starts_with("parshall.");
}

}  // namespace

ArrowTypePtr ExtensionOver(const ArrowTypePtr& storage, const std::string& name,
                           const std::string& metadata) {
  if (const auto registered = arrow::GetExtensionType(name)) {
    const auto type = registered->Deserialize(storage, metadata);
    if (type.ok()) return *type;
  }
  return std::make_shared<UnregisteredExtension>(storage, name, metadata);
}

ArrowTypePtr StorageOf(const arrow::DataType& type) {
  const auto* extension = AsExtension(&type);
  return extension != nullptr ? extension->storage_type() : nullptr;
}

ArrowTypePtr WithExtensions(const arrow::Field& field) {
  ArrowTypePtr type = field.type();
  arrow::FieldVector children = type->fields();
  for (auto& child : children) {
    const ArrowTypePtr declared = WithExtensions(*child);
    if (declared != child->type()) child = arrow::field(child->name(), declared, child->nullable());
  }
  if (children != type->fields()) type = WithFields(type, children);
  const auto& marks = field.metadata();
  if (!marks || !marks->Contains("ARROW:extension:name") || StorageOf(*type)) return type;
  return ExtensionOver(type, Unwrap(marks->Get("ARROW:extension:name")),
                       marks->Get("ARROW:extension:metadata").ValueOr(""));
}

ArrowTypePtr internal::DeclaredTypeOf(const arrow::Field& field) { return WithExtensions(field); }

void internal::KeepExtension(const std::string& name) {
  if (arrow::GetExtensionType(name)) return;
  Require(arrow::RegisterExtensionType(
      std::make_shared<UnregisteredExtension>(arrow::null(), name, "")));
}

Type MeaningOfExtension(const arrow::DataType& type) {
  const arrow::ExtensionType& extension = *AsExtension(&type);
  const std::string name = extension.extension_name();
  const arrow::DataType& storage = *extension.storage_type();
  if (name == kUuidExtension && MayHoldUuids(storage)) return Kind::kString;
  if (name == "arrow.bool8" && storage.id() == arrow::Type::INT8) return Kind::kBoolean;
  if (name == "arrow.opaque" && storage.Equals(arrow::FixedSizeBinaryType(16)) &&
      extension.Serialize().find("\"hugeint\"") != std::string::npos) {
    return Type::Decimal(kMaxDigits, 0);
  }
  // Its text only spells values that no type here can hold.
  if (name == "parshall.spelled") return Kind::kOther;
  Type stored = TypeFromArrow(storage);
  // A number may be an ordinal, a code or an amount in any unit. Text and parts are what they are.
  const bool counts = stored.is_number() || stored.is_datetime() || stored.is_interval();
  if (!stored.is(Kind::kString) && (counts || IsEncoding(name))) return Kind::kOther;
  return stored;
}

bool IsUnknownExtension(const Type& type) {
  const auto* extension = AsExtension(type.stored.get());
  return type.is(Kind::kOther) && extension != nullptr && !IsEncoding(extension->extension_name());
}

bool IsUuid(const Type& type) { return type.is(Kind::kString) && AsExtension(type.stored.get()); }

bool MayHoldUuids(const arrow::DataType& type) {
  return type.id() == arrow::Type::FIXED_SIZE_BINARY && type.byte_width() == 16;
}

ArrowTypePtr UnreadableType(const std::string& message) {
  return ExtensionOver(arrow::null(), kUnreadableExtension, message);
}

std::optional<std::string> WhyUnreadable(const Type& type) {
  const auto* extension = AsExtension(type.stored.get());
  if (extension == nullptr || extension->extension_name() != kUnreadableExtension) return {};
  return extension->Serialize();
}

namespace {

bool IsJsonObject(const Type& type) { return type.text && type.is(Kind::kStruct); }

std::string CutForMessage(const std::string& name) {
  constexpr int64_t kLongest = 400;
  const size_t end = SkipCharacters(name, kLongest);
  return end < name.size() ? name.substr(0, end) + "..." : name;
}

}  // namespace

std::string Described(const Type& type) {
  if (IsJsonObject(type)) return "a JSON object";
  if (!type.is(Kind::kOther) || !type.stored) return CutForMessage(type.ToString());
  if (const auto why = WhyUnreadable(type)) return Concat("unreadable (", *why, ")");
  if (const auto* extension = AsExtension(type.stored.get())) {
    const std::string name = extension->extension_name();
    if (name.starts_with("parshall.")) return extension->Serialize();
    return Concat("the extension type ", Quoted(name),
                  IsUnknownExtension(type) ? " (a CAST gives what it stores)" : "");
  }
  const arrow::Type::type id = type.stored->id();
  if (id == arrow::Type::TIME32 || id == arrow::Type::TIME64) return "a time of day";
  if (id == arrow::Type::INTERVAL_MONTH_DAY_NANO) return "an interval of months, days and time";
  if (id == arrow::Type::DECIMAL256) return "a decimal of over 38 digits";
  return arrow::is_union(id) ? "a union" : type.ToString();
}

std::string FullName(const Type& type, bool precisely) {
  return IsJsonObject(type) ? Described(type) : CutForMessage(ComparableName(type, precisely));
}

std::string ComparableName(const Type& type, bool precisely) {
  const auto of = [&](const ArrowTypePtr& part) {
    return ComparableName(TypeFromArrow(*part), precisely);
  };
  if (const auto* map = dynamic_cast<const arrow::MapType*>(type.stored.get())) {
    return Concat("map<", of(map->key_type()), ",", of(map->item_type()), ">");
  }
  if (type.is(Kind::kArray) && type.stored && type.stored->num_fields() == 1) {
    return Concat("array<", of(type.stored->field(0)->type()), ">");
  }
  const auto* time = dynamic_cast<const arrow::TimestampType*>(type.stored.get());
  if (precisely && time != nullptr)
    return time->timezone().empty() ? "timestamp_ntz" : "timestamp_ltz";
  if (precisely && IsUuid(type)) return "uuid";
  if (!type.fields || type.is(Kind::kArray)) return Described(type);
  std::vector<std::string> parts;
  for (const Field& field : *type.fields) {
    parts.push_back(Concat(field.name, ":", ComparableName(field.type, precisely)));
  }
  return Concat("struct<", Join(parts, ","), ">");
}

ArrowTypePtr WithFields(const ArrowTypePtr& type, const arrow::FieldVector& fields) {
  switch (type->id()) {
    case arrow::Type::LIST:
      return arrow::list(fields[0]);
    case arrow::Type::LARGE_LIST:
      return arrow::large_list(fields[0]);
    case arrow::Type::LIST_VIEW:
      return arrow::list_view(fields[0]);
    case arrow::Type::LARGE_LIST_VIEW:
      return arrow::large_list_view(fields[0]);
    case arrow::Type::FIXED_SIZE_LIST:
      return arrow::fixed_size_list(
          fields[0], static_cast<const arrow::FixedSizeListType&>(*type).list_size());
    case arrow::Type::MAP:
      return Unwrap(
          arrow::MapType::Make(fields[0], static_cast<const arrow::MapType&>(*type).keys_sorted()));
    case arrow::Type::STRUCT:
      return arrow::struct_(fields);
    default:
      return type;
  }
}

Type EntryType(const Type& type) { return TypeFromArrow(*type.stored->field(0)->type()); }

}  // namespace parshall
