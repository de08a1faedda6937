#pragma once

// What an evaluator remembers of each node.

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "parshall/expr/evaluator.h"
#include "parshall/expr/ranking.h"

namespace parshall {

/// What the tests of one value share: a byte for each row, which is its code or its rank.
struct SharedPass {
  int64_t batch = -1;
  /// How many tests have asked for ranks in this batch, and how many did in the one before.
  int64_t asking = 0;
  int64_t asked = 0;
  Exprs tests;
  std::optional<Ranking> ranking;
  std::vector<uint8_t> codes;
  std::vector<uint8_t> ranks;

  SharedPass& In(int64_t now) {
    if (std::exchange(batch, now) == now) return *this;
    asked = std::exchange(asking, 0);
    codes.clear();
    ranks.clear();
    return *this;
  }
};

/// The evaluator of the bodies of each nodes, and the elements that it has for its rows.
struct InnerBatch {
  Evaluator evaluator;
  VectorPtr entries;
  const Expr* variable = nullptr;
  int64_t first = 0;
};

struct Evaluator::Slot {
  /// The inner evaluator, with the part of an each node's elements that starts at `first`.
  static Evaluator& Enter(Evaluator& outer, const Expr* node, int64_t first);
  static Vector ComputeEach(Evaluator& outer, const Expr* node);
  /// Empty unless the fault is that of an element.
  static std::string DescribeInElements(Evaluator& outer, const Fault& fault, int64_t row);

  /// Only the last slot has it, which is no node's.
  std::unique_ptr<InnerBatch> inner;

  /// The batch in which its values were given, so that nothing below it may be read.
  int64_t assumed_batch = -1;
  int64_t test_batch = -1;
  std::optional<Condition> condition;
  /// Its place among the tests of its argument.
  std::optional<size_t> place;

  int64_t batch = -1;
  VectorPtr encoded;
  VectorPtr flat;

  /// Whether some batch has needed the entry of each row.
  bool is_looked_up = false;
  const Expr* last_range = nullptr;

  /// The last dictionary that the kernel ran on, and what it gave.
  VectorPtr entries;
  VectorPtr results;
  /// Whether each entry that has a value gave one, and then the answer of a test if all agree.
  bool is_total = false;
  std::optional<bool> sole_answer;

  int64_t narrow_batch = -1;
  VectorPtr narrow;
  /// The last dictionary that was narrowed, and what that gave.
  VectorPtr wide_entries;
  VectorPtr narrow_entries;

  std::unique_ptr<SharedPass> shared;

  SharedPass& SharedIn(int64_t now) {
    if (!shared) shared = std::make_unique<SharedPass>();
    return shared->In(now);
  }
};

}  // namespace parshall
