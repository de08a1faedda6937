#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "parshall/aggregate/group/key_codec.h"
#include "parshall/aggregate/rows.h"

namespace parshall {

/// A column as a key. A text file's cells stay text, with one spelling for each number, time or
/// truth value, so that no cell is a parse error and no later row changes a key. 007 is not 7, and
/// a placeholder among values is null.
const Expr* AsKey(ExprPool& pool, const Expr* column);

/// One row of packed keys, which are not a dictionary. It sorts as a bigint or a text does.
std::string KeyBytes(const Vector& packed, const Type& packed_type, int64_t row);

/// Eight bytes that sort as the number does.
std::string SortableBytes(int64_t value);
int64_t FromSortableBytes(std::string_view bytes);

/// The columns that together make a key or name a group.
class KeyColumns {
 public:
  KeyColumns(Exprs values, std::vector<std::string> names);

  const Exprs& values() const { return values_; }
  const std::vector<std::string>& names() const { return names_; }
  bool empty() const { return values_.empty(); }
  const Type& packed_type() const { return codec_.packed_type(); }

  /// The packed keys may be a dictionary.
  VectorPtr Pack(Evaluator& evaluator) const;
  VectorPtr PackFlat(Evaluator& evaluator) const;
  /// Takes what Unpack gives, here or for a key that starts with these columns.
  VectorPtr PackArrays(const Arrays& columns) const;
  Arrays Unpack(const Vector& packed) const { return codec_.Unpack(packed); }
  /// An array of one row for each column, from KeyBytes.
  Arrays Unpack(std::string_view bytes) const;
  /// The rows in which none is null.
  Bits Present(Evaluator& evaluator) const;
  /// Each column's value for a message, from KeyBytes.
  std::vector<std::string> Values(std::string_view bytes) const;
  /// "region = 'north', day = 2024-05-01", from KeyBytes.
  std::string Describe(std::string_view bytes) const;

 private:
  Exprs values_;
  std::vector<std::string> names_;
  KeyCodec codec_;
};

KeyColumns Joined(const KeyColumns& first, const KeyColumns& then);

}  // namespace parshall
