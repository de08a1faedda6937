#pragma once

// Wording that the notes about kept files and kept partitions share.

#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "parshall/check/suite.h"

namespace parshall {

/// "the partitions 'a' and 'b'". Of many, it names the first few.
std::string TheNamed(std::string_view noun, const std::vector<std::string>& names);
/// TheNamed for checks, by their positions.
std::string TheChecks(const Suite& suite, const std::set<size_t>& checks);

}  // namespace parshall
