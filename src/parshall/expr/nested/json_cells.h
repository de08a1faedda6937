#pragma once

// JSON stays text until a value is used, so each of its parts is cells of a guessed type, as a
// column is. All the cells of one path, such as items[].price, widen together, however a check has
// reached or chosen some of them.

#include <string_view>

#include "parshall/expr/cells/cells.h"

namespace parshall {

/// What a binder lends to the functions that reach into nested values.
struct Nesting {
  ExprPool& pool;
  const Widenings& widenings;
};

/// As ParseCells, for any part of a JSON value.
const Expr* GuessedCells(const Nesting& nesting, const Expr* text, const Type& guess);
/// What a census of that text has to count: perhaps an each node of all the cells of its path.
const Expr* CellsOfPath(const Expr* text);
/// Whether the first rows of a text file have no value of it, so that it may be anything.
bool IsUnseen(const Expr* value);

/// The guess for the elements of JSON arrays, or for the entries of objects.
Type GuessedElement(const Type& collection);

inline constexpr std::string_view kJsonEntriesOp = "members as entries";
/// What EntriesOf takes for an array, a map or a JSON object.
const Expr* ListsOf(ExprPool& pool, const Expr* collection);

/// JSON arrays made of arrays of texts, which are those of some of the cells of `element`.
const Expr* AsJsonArrays(const Nesting& nesting, const Expr* texts, const Expr* element);
/// The text of codes for AsJsonArrays. The planner still finds the cells, and so widens them.
const Expr* TextOfCodes(ExprPool& pool, const Expr* codes);

}  // namespace parshall
