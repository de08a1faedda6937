#pragma once

// What Arrow's extension types mean, and how nested types are taken apart and put together.

#include <arrow/type_fwd.h>

#include <optional>
#include <string>

#include "parshall/base/export.h"
#include "parshall/types/type.h"

namespace parshall {

inline constexpr const char* kUuidExtension = "arrow.uuid";

/// The extension type of that name, whether or not this process has it registered.
ArrowTypePtr ExtensionOver(const ArrowTypePtr& storage, const std::string& name,
                           const std::string& metadata = "");
/// Null for a type that is no extension.
ArrowTypePtr StorageOf(const arrow::DataType& type);
/// The field's type with its extensions at any depth. Arrow leaves unknown ones in the metadata.
ArrowTypePtr WithExtensions(const arrow::Field& field);

Type MeaningOfExtension(const arrow::DataType& type);
/// An extension that stores numbers or times, and of which nothing more is known.
bool IsUnknownExtension(const Type& type);
bool IsUuid(const Type& type);
/// Whether it is what a UUID is stored as.
bool MayHoldUuids(const arrow::DataType& type);

/// Stands in for the type of a column that cannot be read. The message names column and cause.
ArrowTypePtr UnreadableType(const std::string& message);
std::optional<std::string> WhyUnreadable(const Type& type);

/// A type for a message. Unlike Type::ToString, which is stored, it tells unsupported types apart.
/// It is cut if it is long, and names no member of a JSON object, as those may be data.
std::string Described(const Type& type);

/// A type as Spark SQL writes it, with the elements of arrays and maps. With `precisely`, a
/// timestamp is timestamp_ltz or timestamp_ntz, and a UUID is uuid.
std::string ComparableName(const Type& type, bool precisely = false);
/// The same for a message, within the limits of Described.
std::string FullName(const Type& type, bool precisely = false);

/// A list, map or struct of the same layout with other children.
ArrowTypePtr WithFields(const ArrowTypePtr& type, const arrow::FieldVector& fields);
/// The type of a list's elements, or for a map the struct of its key and value.
Type EntryType(const Type& type);

namespace internal {

/// WithExtensions, for the Python module.
PARSHALL_EXPORT ArrowTypePtr DeclaredTypeOf(const arrow::Field& field);
/// Makes Arrow keep an extension even as a dictionary's entries, which have no field to name it.
PARSHALL_EXPORT void KeepExtension(const std::string& name);

}  // namespace internal
}  // namespace parshall
