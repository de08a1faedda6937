// Cutting text into parts.

#include <arrow/array/data.h>
#include <arrow/compute/api_scalar.h>
#include <arrow/type.h>

#include <algorithm>

#include "parshall/base/utf8.h"
#include "parshall/expr/cast.h"
#include "parshall/expr/nested/functions.h"
#include "parshall/expr/pattern/matcher.h"
#include "parshall/types/arrow_vector.h"
#include "parshall/types/to_arrow.h"

namespace parshall {
namespace {

/// Arrow searches what is left of a text, where an anchor or a boundary would mean something else.
bool LooksAround(const PatternNode& node) {
  return node.form == PatternNode::kStart || node.form == PatternNode::kEnd ||
         (node.form == PatternNode::kRe2Only && MatchesEmpty(node)) ||
         std::ranges::any_of(node.children, LooksAround);
}

Vector SplitIntoCharacters(const Inputs& in) {
  std::vector<Text> characters;
  std::vector<int64_t> offsets = {0};
  for (int64_t row = 0; row < in[0]->size(); ++row) {
    for (Text rest = in[0]->at<Text>(row); in[0]->valid[row];) {
      rest.remove_prefix(characters.emplace_back(rest.substr(0, SkipCharacters(rest, 1))).size());
      if (rest.empty()) break;
    }
    offsets.push_back(std::ssize(characters));
  }
  Vector all(Bits(std::ssize(characters), true));
  all.values = characters.data();
  return Listed(in[0]->valid, offsets, ToArrow(all, Kind::kString));
}

const Expr* SplitByPattern(const Nesting& nesting, const Exprs& args) {
  ExprPool& pool = nesting.pool;
  const std::optional<std::string> source = ConstantText(args[1], "the pattern");
  const Expr* given = args.size() > 2 ? args[2] : pool.Literal(int64_t{-1}, Kind::kInt);
  if (!given->literal || !given->type.is_integer())
    TypeError("the limit must be a constant integer");
  const int64_t limit = IsNull(*given->literal) ? 0 : std::get<int64_t>(*given->literal);
  const Expr* text = source && !IsNull(*given->literal) ? Coerce(pool, args[0], Kind::kString)
                                                        : pool.Literal({}, Kind::kString);
  Kernel kernel = SplitIntoCharacters;
  if (source && (!source->empty() || limit > 0)) {
    const Pattern pattern = ParseJavaPattern(*source);
    if (MatchesEmpty(pattern.root) || LooksAround(pattern.root)) {
      TypeError("split does not take a pattern that can match nothing, or that has ^, $ or \\b");
    }
    static_cast<void>(Matcher(*source, Matcher::Engine::kRe2));  // It may be too large.
    const arrow::compute::SplitPatternOptions options(ToRe2(pattern.root),
                                                      limit > 0 ? limit - 1 : -1);
    kernel = [options](const Inputs& in) {
      return Wrap(CallArrow("split_pattern_regex", *in[0], &options));
    };
  }
  return CallNested(pool, {"split", {limit, source.value_or("")}}, ArrayOfType(arrow::utf8()),
                    {text}, kernel, Calling::kSeesNulls);
}

}  // namespace

NestedFunctions SplitFunctions() { return {{"split", {2, 3, SplitByPattern}}}; }

}  // namespace parshall
