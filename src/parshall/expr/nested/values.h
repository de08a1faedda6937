#pragma once

// From stored columns, fields and elements to values that functions can take.

#include <cstdint>
#include <string>
#include <string_view>

#include "parshall/expr/nested/each.h"
#include "parshall/expr/nested/json_cells.h"

namespace parshall {

/// The values of a wrapped node, whose declared or guessed type is given.
const Expr* UsableValues(const Nesting& nesting, const Expr* wrapped, const Type& type);
/// Whether it has to be decoded, unless its type is nested.
bool IsWrapped(const Expr* expr);

/// A field of a struct, or an array of that field of an array's structs.
const Expr* FieldValues(const Nesting& nesting, const Expr* parent, const std::string& name);
[[noreturn]] void NoSuchName(const std::string& what, std::string_view name, const Schema& schema);

/// A JSON object counts as a map, and a column of nothing but nulls as both.
bool MayBeArray(const Expr* value);
bool MayBeMap(const Expr* value);
/// These throw a type error unless it is that.
const Expr* RequireArray(const Expr* value);
const Expr* RequireMap(const Expr* value);

/// These use no more of an array than its size.
inline constexpr std::string_view kPositionOp = "position in array";
inline constexpr std::string_view kWhereBothOp = "where both are";

/// The elements of an array, or the entries of a map, and the variable that stands for one.
class Elements {
 public:
  /// `beside` is all else that a body will use.
  Elements(const Nesting& nesting, const Expr* collection, Exprs beside = {});

  const Expr* variable() const { return variable_; }
  const Expr* entries() const { return variable_->args[0]; }
  const Expr* value() const { return UsableValues(nesting_, variable_, type_); }
  /// Of a map.
  const Expr* key() const { return FieldValues(nesting_, value(), "key"); }
  const Expr* item() const { return FieldValues(nesting_, value(), "value"); }

  const Expr* Each(const Expr* body) const {
    return parshall::Each(nesting_.pool, variable_, body);
  }
  /// The array of `body` for each element.
  const Expr* Transform(const Expr* body) const;
  /// The element at a position from 0, which is null or within its array.
  const Expr* At(const Expr* position) const;
  /// An array or map of some of these elements. The kernel gets the entries and then `args`.
  const Expr* Select(Operation op, Exprs args, Kernel kernel, Kind kind = Kind::kArray) const;

 private:
  Nesting nesting_;
  const Expr* collection_;
  Type type_;
  const Expr* variable_;
};

/// As Elements::Transform, but the cells of JSON become their values.
const Expr* ArrayOfValues(ExprPool& pool, const Expr* variable, const Expr* body);
/// The elements of an array of arrays, which is no JSON. A null array among them makes the whole
/// null, unless it `skips_nulls`.
const Expr* FlattenValues(ExprPool& pool, const Expr* arrays, bool skips_nulls);

}  // namespace parshall
