#pragma once

// Columns of CSV and JSON files. They arrive as text, and a node parses the text only where a
// check uses the value, so a bad cell spoils nothing else and the text is always at hand.

#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "parshall/expr/expr.h"
#include "parshall/expr/kernel.h"

namespace parshall {

enum class OpenMarks : uint8_t;

inline constexpr Failure kNotANumber{"not a number", true};

/// The types that a provisional guess most often comes to, its own first.
std::vector<Type> LikelyWidenings(const Type& guess);

/// Settled types, by the fingerprint of the node of the column's text.
using Widenings = std::map<uint64_t, Type>;

/// The values of a text column. Empty cells at the start of a file count as strings until
/// `widenings` says better.
const Expr* ParseCells(ExprPool& pool, const Expr* text, const Type& guess,
                       const Widenings& widenings);
/// Parses a whole column, which may be written in a local way. `written` is the column of the
/// source that has it as in the file.
const Expr* ParseColumn(ExprPool& pool, const Expr* text, const Type& guess, int written,
                        const Widenings& widenings);
/// The same cells read as another type, if text can be read as that.
std::optional<const Expr*> ReparseCells(ExprPool& pool, const Expr* cells, const Type& type);
Kernel CellKernel(const Type& type);
/// A column's cells as values of a type that was found to fit them all, placeholders aside.
Vector FittingValues(const Vector& cells, const Type& type, OpenMarks marks);

bool IsCells(const Expr* expr);
bool AreCellsOfNanos(const Expr* expr);
/// Whether its values are parsed from other text than the file has, as those of 1,5 are.
bool IsRespelled(const Expr* expr);
/// The text behind parsed cells; anything else as it is.
const Expr* Written(const Expr* expr);
/// As Written, but never respelled.
const Expr* AsInFile(const Expr* expr);
/// As Written without faults, for telling cells apart: marks that may read both ways stay unread.
const Expr* WrittenAsKey(const Expr* expr);
/// Beside a string, a cell that looks like a number or a boolean is the text it was written as.
Exprs PreferWritten(Exprs values);
/// The cheapest node that is null exactly where `expr` is missing. A cell that does not parse is
/// present, unless it is a placeholder. It is Op::kUndecidedPresence if later rows decide that.
const Expr* Presence(ExprPool& pool, const Expr* expr);
/// As WrittenAsKey, with nulls for the placeholders that are missing.
const Expr* PresentKey(ExprPool& pool, const Expr* column);
/// What tells the values of `value` apart when they are counted.
const Expr* DistinctValue(ExprPool& pool, const Expr* value);

/// Throws if the values of a column are ambiguous.
void RequireValues(const Expr* column);
/// As RequireValues, for a use of their order. What only later rows show is their own fault.
const Expr* Orderable(ExprPool& pool, const Expr* column);
/// As Orderable, but it gives what Written does.
const Expr* OrderableText(ExprPool& pool, const Expr* column);

/// The node that an earlier reading had in its place, for which a placeholder was a value.
const Expr* KeepingPlaceholders(const Expr* expr);
/// The node that gives the same results wherever `expr` gives any, if there is a plainer one.
/// Kept state goes by that, as only some partitions may need the other.
const Expr* Plainer(const Expr* expr);

}  // namespace parshall
