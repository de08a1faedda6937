#pragma once

#include <string>
#include <string_view>

#include "parshall/check/keys/columns.h"

namespace parshall {

/// A digest that tells a group from the others in every run, from its KeyBytes. It is the same for
/// 7, 7.0 and '7', and for a date and its midnight, as files of one dataset differ in their types.
/// Histories hold it, so it must never change.
std::string GroupIdentity(const KeyColumns& by, std::string_view bytes);

}  // namespace parshall
