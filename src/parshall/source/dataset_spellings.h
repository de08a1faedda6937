#pragma once

// What the files of a dataset show together about how they write their cells.

#include <map>
#include <string>
#include <vector>

#include "parshall/expr/type.h"
#include "parshall/source/spelling.h"

namespace parshall {

/// Of one file, by the source's column.
using Spellings = std::map<int, Spelling>;

/// Dates that read both ways take the order that the others have, first those of their column and
/// then those of any. A file whose first rows lack a column's dates takes the others' pattern.
void SettleDates(const std::vector<Spellings*>& files);

/// What was guessed, and what could not be.
std::vector<std::string> NotesOn(const std::vector<Spellings*>& files, const Schema& schema);

}  // namespace parshall
