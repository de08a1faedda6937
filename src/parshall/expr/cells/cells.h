#pragma once

// Columns of CSV and JSON files. They arrive as text, and a node parses the text only where a
// check uses the value, so a bad cell spoils nothing else and the text is always at hand.

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "parshall/expr/expr.h"
#include "parshall/expr/kernel.h"

namespace parshall {

inline constexpr Failure kNotANumber{"not a number", true};

enum class CellShape : uint8_t {
  kInteger,
  kLongInteger,
  kPaddedInteger,
  kFraction,
  kBoolean,
  kDate,
  kTimestamp,
  /// NA and its like. They say nothing about a column's type, and are missing unless that is text.
  kPlaceholder,
  kText,
};

CellShape ShapeOf(Text cell);
bool IsPlaceholder(Text cell);
bool IsDateOrTimestamp(Text cell);
/// Whether it reads as a number, but is not written as numbers are: 007, 038.10 and 1E2.
bool IsCode(Text cell);

/// How many cells of a column have each shape.
struct CellCounts {
  std::array<int64_t, 9> counts{};

  void Add(CellShape shape) { ++counts[static_cast<size_t>(shape)]; }
  int64_t operator[](CellShape shape) const { return counts[static_cast<size_t>(shape)]; }
  CellCounts& operator+=(const CellCounts& other);
  int64_t numbers() const;
  int64_t total() const;

  /// The type that most cells have.
  Type Likeliest() const;
  /// The type that every cell has, which may be string.
  Type Unanimous() const;
  /// The same, where placeholders are nulls.
  Type Fitting() const;
  /// What a provisional guess comes to, once these cells have been seen.
  Type Widen(const Type& guess) const;
};

/// The types that a provisional guess most often comes to, its own first.
std::vector<Type> LikelyWidenings(const Type& guess);

/// Settled types, by the fingerprint of the node of the column's text.
using Widenings = std::map<uint64_t, Type>;

/// The values of a text column. Empty cells at the start of a file count as strings until
/// `widenings` says better.
const Expr* ParseCells(ExprPool& pool, const Expr* text, const Type& guess,
                       const Widenings& widenings);
/// The same cells read as another type, if text can be read as that.
std::optional<const Expr*> ReparseCells(ExprPool& pool, const Expr* cells, const Type& type);
Kernel CellKernel(const Type& type);
/// A column's cells as values of a type that was found to fit them all, placeholders aside.
Vector FittingValues(const Vector& cells, const Type& type, OpenMarks marks);

bool IsCells(const Expr* expr);
/// The text behind parsed cells; anything else as it is.
const Expr* Written(const Expr* expr);
/// The same without faults, for telling cells apart: marks that may read both ways stay unread.
const Expr* WrittenAsKey(const Expr* expr);
/// Beside a string, a cell that looks like a number or a boolean is the text it was written as.
Exprs PreferWritten(Exprs values);
/// The cheapest node that is null exactly where `expr` is missing. A misfit cell is present,
/// unless it is a placeholder.
const Expr* Presence(ExprPool& pool, const Expr* expr);
/// As WrittenAsKey, with nulls for the placeholders that are missing.
const Expr* PresentKey(ExprPool& pool, const Expr* column);
/// Whether it is a Presence that later rows decide, of a column that starts without a value.
bool IsUndecidedPresence(const Expr* expr);
/// The node that an earlier reading had in its place, for which a placeholder was a value.
const Expr* KeepingPlaceholders(const Expr* expr);
/// The node that gives the same results wherever `expr` gives any, if there is a plainer one.
/// Kept state goes by that, as only some partitions may need the other.
const Expr* Plainer(const Expr* expr);

}  // namespace parshall
