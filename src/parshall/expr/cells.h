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
  /// NA and its like, which say nothing about a column's type.
  kPlaceholder,
  kText,
};

CellShape ShapeOf(Text cell);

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

bool IsCells(const Expr* expr);
/// The text behind parsed cells; anything else as it is.
const Expr* Written(const Expr* expr);
/// Beside a string, a cell that looks like a number or a boolean is the text it was written as.
Exprs PreferWritten(Exprs values);
/// The cheapest node that is null exactly where `expr` is missing. A misfit cell is present.
const Expr* Presence(const Expr* expr);

}  // namespace parshall
