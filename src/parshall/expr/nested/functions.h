#pragma once

// The functions of arrays and maps. They stand apart from the registry because an element of JSON
// is parsed by the widenings that only a binder knows.

#include <functional>
#include <map>
#include <string>
#include <string_view>

#include "parshall/expr/nested/values.h"

namespace parshall {

struct NestedFunction {
  int fewest;
  int most;
  std::function<const Expr*(const Nesting&, const Exprs&)> bind;
};
using NestedFunctions = std::map<std::string, NestedFunction, std::less<>>;

/// A function whose second argument is a lambda.
struct LambdaFunction {
  /// Its lambda takes a key and a value. Otherwise it takes an element, and perhaps its index.
  bool of_map = false;
  bool takes_index = false;
  bool takes_condition = true;
  std::function<const Expr*(const Nesting&, const Elements&, const Expr* body)> bind;
};
const std::map<std::string, LambdaFunction, std::less<>>& LambdaFunctions();

// One for each file.
NestedFunctions ArrayFunctions();
NestedFunctions ArraySetFunctions();
NestedFunctions SplitFunctions();
NestedFunctions JsonPathFunctions();

inline constexpr std::string_view kForAllOp = "forall";

/// `exists` if the decisive value is true, and else `forall`.
const Expr* Quantified(ExprPool& pool, const Elements& elements, const Expr* test, bool decisive);
const Expr* Filtered(const Elements& elements, const Expr* test, Kind kind = Kind::kArray);

/// Gathers the result of a kernel for Elements::Select, a row at a time.
class ChosenElements {
 public:
  explicit ChosenElements(const Entries& entries) : entries_(entries) {}

  void Add(int64_t row, int64_t element) {
    places_.push_back(entries_.starts[row] + element - entries_.offsets[row]);
  }
  void EndRow() { offsets_.push_back(std::ssize(places_)); }
  Vector Finish(Bits valid, Kind kind = Kind::kArray) const {
    return Listed(std::move(valid), offsets_, TakeOrNull(entries_.child, places_), kind);
  }

 private:
  const Entries& entries_;
  std::vector<int64_t> places_;
  std::vector<int64_t> offsets_ = {0};
};

}  // namespace parshall
