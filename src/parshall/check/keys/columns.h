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

/// Two columns, each of its own pool, as keys that are equal where their values are.
std::pair<const Expr*, const Expr*> AsMatchingKeys(ExprPool& pool, const Expr* column,
                                                   ExprPool& other_pool, const Expr* other);

/// One row of packed keys, which are not a dictionary. It sorts as a bigint or a text does.
std::string KeyBytes(const Vector& packed, const Type& packed_type, int64_t row);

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
  /// The rows in which none is null.
  Bits Present(Evaluator& evaluator) const;
  /// "region = 'north', day = 2024-05-01", from KeyBytes.
  std::string Describe(std::string_view bytes) const;

 private:
  Exprs values_;
  std::vector<std::string> names_;
  KeyCodec codec_;
};

}  // namespace parshall
