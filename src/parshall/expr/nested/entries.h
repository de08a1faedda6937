#pragma once

// A batch of arrays or maps as the places of their elements, whatever layout holds them.

#include <cstdint>
#include <memory>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "parshall/expr/expr.h"

namespace parshall {

/// The elements are numbered through the batch, and a null row has none.
struct Entries {
  /// Where they lie. It may hold others too.
  ArrayPtr child;
  /// For each row, its first element's place in `child`.
  std::vector<int64_t> starts;
  /// For each row and then for the end, its first element's number.
  std::vector<int64_t> offsets = {0};
  /// Each row follows the one before it in `child`.
  bool is_packed = true;

  int64_t rows() const { return std::ssize(starts); }
  int64_t total() const { return offsets.back(); }
  int64_t size(int64_t row) const { return offsets[row + 1] - offsets[row]; }

  void AddRow(int64_t start, int64_t size);
  int64_t RowOf(int64_t element) const;
  std::vector<uint32_t> RowsOf(int64_t first, int64_t end) const;
  ArrayPtr Slice(int64_t first, int64_t end) const;
  /// The rows in which some element has its bit set.
  Bits RowsWithAny(const Bits& elements) const;
};

/// The vector of a node that is a step between others, and has one object for the whole batch.
template <class T>
Vector Holding(Bits valid, T object) {
  const auto held = std::make_shared<const T>(std::move(object));
  Vector out(std::move(valid));
  out.values = held.get();
  out.owners = {held};
  return out;
}

inline constexpr std::string_view kEntriesOp = "entries";
/// One wrapped element of each row. Its arguments are the entries and a position.
inline constexpr std::string_view kPickOp = "element at";

/// The node that holds the Entries of Arrow's lists or maps, or of the texts of JSON arrays, whose
/// elements are then text too. A map's are structs of `key` and `value`.
const Expr* EntriesOf(ExprPool& pool, const Expr* lists);
inline const Entries& EntriesIn(const Vector& vector) { return *vector.data<Entries>(); }
/// The type of a map's entries, with the names that EntriesOf gives them.
ArrowTypePtr KeyAndValue(const arrow::DataType& entry);

/// The elements at these places, of which a negative one gives null.
ArrayPtr TakeOrNull(const ArrayPtr& elements, std::span<const int64_t> places);
/// The parts one after another, as `type` unless they have one layout.
ArrayPtr Concatenated(const Arrays& parts, const ArrowTypePtr& type);
/// Wrapped lists, or maps, whose elements fill `child`.
Vector Listed(Bits valid, std::span<const int64_t> offsets, ArrayPtr child,
              Kind kind = Kind::kArray);
Type ArrayOfType(const ArrowTypePtr& element);

/// As ExprPool::Call for a result that is nested, and so cannot be a literal.
const Expr* CallNested(ExprPool& pool, Operation op, Type type, Exprs args, Kernel kernel,
                       Calling calling = Calling::kStrict);

}  // namespace parshall
