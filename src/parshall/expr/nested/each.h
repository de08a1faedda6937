#pragma once

// Expressions of the elements of an array. A *variable* is a node that stands for an element, and
// any node can be built on it. Such a node has a value for each element, not for each row, so it is
// evaluated only as the body of an *each* node. That runs the usual kernels over the elements of
// many rows at once, and hands the body what it *captures* from outside.

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "parshall/expr/nested/entries.h"

namespace parshall {

class Evaluator;

/// A wrapped element. Its level is above those of all the variables that its body may use.
const Expr* Variable(ExprPool& pool, const Expr* entries, Type type, int64_t level);
/// Its position in its array, from 0.
const Expr* IndexOf(ExprPool& pool, const Expr* variable);
bool IsVariable(const Expr* expr);
bool IsIndex(const Expr* expr);

/// The node that holds the ElementValues of `body`.
const Expr* Each(ExprPool& pool, const Expr* variable, const Expr* body);
bool IsEach(const Expr* expr);
/// How many loops over elements run within one another in it. The work is exponential in that.
int64_t DepthOfEach(const Expr* each);

/// The arguments of an each node.
struct EachParts {
  explicit EachParts(const Expr* each)
      : entries(each->args[0]),
        variable(each->args[1]),
        body(each->args[2]),
        given(std::span(each->args).subspan(3)) {}

  const Expr* entries;
  const Expr* variable;
  const Expr* body;
  /// What the body captures, and the variable's index if it uses that.
  std::span<const Expr* const> given;
};

/// As Walk, but it enters neither a variable nor the body of an each node.
void WalkOutside(const Exprs& roots, const std::function<bool(const Expr*)>& visit);
/// The variable of the highest level that no each node binds, or null.
const Expr* InnermostVariable(const Exprs& exprs);
/// A level for a variable whose body uses these.
int64_t LevelAbove(const Exprs& exprs);

/// What a body gives for the elements of a batch.
struct ElementValues {
  /// They are evaluated in parts, which bounds the memory of an array that meets another.
  static constexpr int64_t kPart = 1 << 16;

  struct Place {
    Evaluator& evaluator;
    int64_t row;
  };

  VectorPtr of_entries;
  /// None is a dictionary.
  std::vector<VectorPtr> parts;
  /// Where an element's nodes can be looked at, until anything else is evaluated.
  std::function<Place(int64_t element)> focus;

  const Entries& entries() const { return EntriesIn(*of_entries); }
  bool is_valid(int64_t element) const { return parts[element / kPart]->valid[element % kPart]; }
  template <class T>
  T at(int64_t element) const {
    return parts[element / kPart]->template at<T>(element % kPart);
  }
  /// One bit for each element.
  Bits Joined(const std::function<Bits(const Vector&)>& of_part) const;
  /// Gives each row the faults of its elements, up to the first that `decides` it.
  void PassFaults(Vector* rows, const Bits* decides = nullptr) const;
};

inline const ElementValues& ValuesIn(const Vector& each) { return *each.data<ElementValues>(); }

}  // namespace parshall
