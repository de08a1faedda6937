#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "parshall/expr/operation.h"
#include "parshall/types/type.h"
#include "parshall/types/vector.h"

namespace parshall {

/// A kernel's arguments: vectors of one size, none of them a dictionary.
using Inputs = std::vector<const Vector*>;
using Kernel = std::function<Vector(const Inputs&)>;
using Exprs = std::vector<const Expr*>;

/// What the evaluator may assume about a kernel, and so does for it.
enum class Calling : uint8_t {
  /// A null argument gives null. Such a kernel can run once for each dictionary entry.
  kStrict,
  /// The kernel looks at nulls itself, but any argument's fault is its fault.
  kSeesNulls,
  /// The kernel decides which arguments a row uses, and passes on their faults itself.
  kLazy,
};

/// A typed node. Equal nodes of one pool are one object, so equal work is done once.
struct Expr {
  Operation op;
  Type type;
  Exprs args;
  Kernel kernel;
  Calling calling = Calling::kStrict;
  /// The source column, for a node that reads one.
  std::optional<int> input;
  std::optional<Scalar> literal;
  /// Whether the node parses text as a type that later cells may widen.
  bool provisional = false;

  int id = 0;
  /// Equal for equal nodes in any pool and process.
  uint64_t fingerprint = 0;
  /// The user's text that it came from.
  std::string text;
};

/// Makes and owns the nodes of one plan.
class ExprPool {
 public:
  /// `now` is what current_timestamp() gives, the same for every row of a run.
  explicit ExprPool(int64_t now = 0) : now_(now) {}
  ExprPool(const ExprPool&) = delete;
  ExprPool& operator=(const ExprPool&) = delete;

  const Expr* Input(int index, Type type);
  const Expr* Literal(Scalar value, Type type);
  /// Becomes a literal if the arguments are literals and it does not fail.
  const Expr* Call(Operation op, Type type, Exprs args, Kernel kernel,
                   Calling calling = Calling::kStrict);
  const Expr* Add(Expr expr);

  /// Sets the text that new nodes are said to come from.
  void set_text(std::string text) { text_ = std::move(text); }
  int64_t now() const { return now_; }
  size_t size() const { return nodes_.size(); }

 private:
  int64_t now_;
  std::string text_;
  std::deque<Expr> nodes_;
  std::unordered_map<std::string, const Expr*> by_key_;
};

/// Visits each distinct node below the roots once, parents first. `visit` says whether to descend.
void Walk(const Exprs& roots, const std::function<bool(const Expr*)>& visit);

std::vector<Type> TypesOf(const Exprs& exprs);

}  // namespace parshall
