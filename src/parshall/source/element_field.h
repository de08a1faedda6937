#pragma once

namespace parshall {

/// In a FieldPath or a Need, the one field of an array or map, which is its elements. Those of a
/// map have the fields "key" and "value", and a source gives the keys whether or not they are
/// needed.
inline constexpr const char* kElementField = "[]";

}  // namespace parshall
