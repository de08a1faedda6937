#pragma once

// What the files of a dataset show together about how they write their cells.

#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "parshall/source/text/spelling.h"
#include "parshall/types/type.h"

namespace parshall {

/// One file's spellings, by the source's column.
using Spellings = std::map<int, Spelling>;

/// Dates that read both ways take the order that the others have, first those of their column and
/// then those of any. A file whose first rows lack a column's dates takes the others' pattern.
void SettleDates(const std::vector<Spellings*>& files);

/// The decimal marks that files show, by the source's column and the files' delimiter.
using ShownMarks = std::map<std::pair<int, char>, std::set<char>>;

/// Numbers that show no decimal mark take that of their column in files with the same delimiter.
void SettleNumbers(const std::vector<Spellings*>& files, const ShownMarks& shown);

/// Why a column's dates are left as text.
std::string AmbiguityOfDates(const Spelling& spelling, const std::string& column);

/// What was guessed, and what could not be.
std::vector<std::string> NotesOn(const std::vector<Spellings*>& files, const Schema& schema);

}  // namespace parshall
