// The functions that put an array's elements in order, or tell them apart.

#include <arrow/array/data.h>
#include <arrow/type.h>

#include <algorithm>
#include <numeric>

#include "parshall/base/strings.h"
#include "parshall/expr/cast.h"
#include "parshall/expr/cells/plain_cells.h"
#include "parshall/expr/nanoseconds.h"
#include "parshall/expr/nested/functions.h"
#include "parshall/expr/registry.h"
#include "parshall/types/arrow_types.h"
#include "parshall/types/to_arrow.h"

namespace parshall {
namespace {

/// Compares the elements of a batch by their numbers. Null comes first.
class ElementOrder {
 public:
  ElementOrder(const ElementValues& keys, Layout layout) : keys_(keys) {
    WithLayout(layout, [&]<class T>(T) {
      less_ = [](const ElementValues& of, int64_t a, int64_t b) {
        return Less(of.at<T>(a), of.at<T>(b));
      };
    });
  }

  bool operator()(int64_t a, int64_t b) const {
    return keys_.is_valid(b) && (!keys_.is_valid(a) || less_(keys_, a, b));
  }

  /// A row's elements in order, and equal ones as they come.
  std::vector<int64_t> Sorted(int64_t row, bool ascending = true) const {
    std::vector<int64_t> elements(keys_.entries().size(row));
    std::iota(elements.begin(), elements.end(), keys_.entries().offsets[row]);
    std::ranges::stable_sort(
        elements, [&](int64_t a, int64_t b) { return ascending ? (*this)(a, b) : (*this)(b, a); });
    return elements;
  }

  /// Calls `visit` with the first and the last element of each value in a row.
  template <class Visit>
  void ForEachValue(int64_t row, Visit visit) const {
    const std::vector<int64_t> elements = Sorted(row);
    for (size_t first = 0, end = 0; first < elements.size(); first = end) {
      while (end < elements.size() && !(*this)(elements[first], elements[end])) ++end;
      visit(elements[first], elements[end - 1]);
    }
  }

 private:
  const ElementValues& keys_;
  bool (*less_)(const ElementValues&, int64_t, int64_t) = nullptr;
};

const Expr* ComparedAs(ExprPool& pool, const Expr* value) {
  value = CoerceAll(pool, {value})[0];
  return HasNanos(value) ? InNanos(pool, value) : value;
}

const Expr* OrderedAs(ExprPool& pool, const Elements& elements) {
  return Orderable(pool, ComparedAs(pool, elements.value()));
}

const Expr* ArrayExtreme(const Nesting& nesting, const Exprs& args, bool greatest) {
  const Elements elements(nesting, RequireArray(args[0]));
  const Expr* key = OrderedAs(nesting.pool, elements);
  const auto kernel = [greatest, layout = key->type.layout()](const Inputs& in) {
    const ElementValues& keys = ValuesIn(*in[0]);
    const ElementOrder less(keys, layout);
    Vector out = Produce<int64_t>(in[0]->valid, [&](int64_t row) {
      const int64_t first = keys.entries().offsets[row];
      Outcome<int64_t> best = std::nullopt;
      for (int64_t at = first; at < keys.entries().offsets[row + 1]; ++at) {
        if (!keys.is_valid(at)) continue;
        const int64_t known = first + best.value.value_or(0);
        if (!best.value || (greatest ? less(known, at) : less(at, known))) best = at - first;
      }
      return best;
    });
    keys.PassFaults(&out);
    return out;
  };
  return elements.At(nesting.pool.Call({"position of extreme", {greatest}}, Kind::kBigInt,
                                       {elements.Each(key)}, kernel));
}

const Expr* SortArray(const Nesting& nesting, const Exprs& args) {
  const bool* ascending =
      args.size() > 1 && args[1]->literal ? std::get_if<bool>(&*args[1]->literal) : nullptr;
  if (args.size() > 1 && ascending == nullptr) TypeError("the order must be true or false");
  const bool rises = ascending == nullptr || *ascending;
  const Elements elements(nesting, RequireArray(args[0]));
  const Expr* key = OrderedAs(nesting.pool, elements);
  const auto kernel = [rises, layout = key->type.layout()](const Inputs& in) {
    const ElementOrder order(ValuesIn(*in[1]), layout);
    ChosenElements selection(EntriesIn(*in[0]));
    for (int64_t row = 0; row < in[0]->size(); selection.EndRow(), ++row) {
      for (const int64_t element : order.Sorted(row, rises)) selection.Add(row, element);
    }
    Vector out = selection.Finish(in[0]->valid);
    ValuesIn(*in[1]).PassFaults(&out);
    return out;
  };
  return elements.Select({"sort_array", {rises}}, {elements.Each(key)}, kernel);
}

/// Which of the values of two arrays are kept.
enum class Kept : uint8_t { kAll, kOfBoth, kOfFirstAlone };

/// Each value once, in the order in which they come. The first array has `boundary` elements.
const Expr* DistinctElements(const Nesting& nesting, const Expr* array, Kept kept,
                             const Expr* boundary) {
  const Elements elements(nesting, RequireArray(array));
  const Expr* key = ComparedAs(nesting.pool, DistinctValue(nesting.pool, elements.value()));
  const auto kernel = [kept, layout = key->type.layout()](const Inputs& in) {
    const Entries& entries = EntriesIn(*in[0]);
    const ElementOrder order(ValuesIn(*in[1]), layout);
    ChosenElements selection(entries);
    std::vector<int64_t> firsts;
    for (int64_t row = 0; row < entries.rows(); selection.EndRow(), ++row) {
      if (!in[0]->valid[row]) continue;
      const int64_t second = entries.offsets[row] + in[2]->at<int64_t>(row);
      firsts.clear();
      order.ForEachValue(row, [&](int64_t first, int64_t last) {
        if (kept == Kept::kAll || (first < second && (last >= second) == (kept == Kept::kOfBoth)))
          firsts.push_back(first);
      });
      std::ranges::sort(firsts);
      for (const int64_t element : firsts) selection.Add(row, element);
    }
    Vector out = selection.Finish(in[0]->valid);
    ValuesIn(*in[1]).PassFaults(&out);
    return out;
  };
  const Expr* distinct = elements.Select({"distinct elements", {static_cast<int64_t>(kept)}},
                                         {elements.Each(key), boundary}, kernel);
  const Type& type = elements.value()->type;
  if (!type.is_floating() || IsCells(array)) return distinct;
  // Spark gives 0.0 for either zero, and so does adding it.
  const Elements chosen(nesting, distinct);
  return chosen.Transform(
      Apply(nesting.pool, "+", {chosen.value(), nesting.pool.Literal(0.0, type.kind)}));
}

const Expr* OfTwoArrays(const Nesting& nesting, const Exprs& args, Kept kept) {
  ExprPool& pool = nesting.pool;
  const Elements left(nesting, RequireArray(args[0]));
  const Elements right(nesting, RequireArray(args[1]));
  const Exprs given = {left.value(), right.value()};
  const bool are_codes = AreCodes(given);
  const Exprs values = are_codes ? Exprs{TextOfCodes(pool, given[0]), TextOfCodes(pool, given[1])}
                                 : CoerceAll(pool, PreferWritten(given));
  const Expr* first = ArrayOfValues(pool, left.variable(), values[0]);
  const Expr* second = ArrayOfValues(pool, right.variable(), values[1]);
  const Expr* finer = HasNanos(values[0]) ? first : second;
  const bool keeps_stored = HasNanos(values[0]) || HasNanos(values[1]);
  const ArrowTypePtr element =
      keeps_stored ? EntryType(finer->type).stored : TypeToArrow(values[0]->type);
  const auto one_after_other = [element](const Inputs& in) {
    const Entries& a = EntriesIn(*in[0]);
    const Entries& b = EntriesIn(*in[1]);
    std::vector<int64_t> places;
    std::vector<int64_t> offsets = {0};
    for (int64_t row = 0; row < a.rows(); ++row) {
      for (int64_t at = a.offsets[row]; at < a.offsets[row + 1]; ++at) places.push_back(at);
      for (int64_t at = b.offsets[row]; at < b.offsets[row + 1]; ++at)
        places.push_back(a.total() + at);
      offsets.push_back(std::ssize(places));
    }
    const ArrayPtr all = Concatenated({a.Slice(0, a.total()), b.Slice(0, b.total())}, element);
    return Listed(AllValid(in), offsets, TakeOrNull(all, places));
  };
  const Expr* both = CallNested(pool, "one array after another", ArrayOfType(element),
                                {EntriesOf(pool, first), EntriesOf(pool, second)}, one_after_other);
  if (are_codes)
    both = AsJsonArrays(nesting, both, given[given[1]->type.kind > given[0]->type.kind ? 1 : 0]);
  return DistinctElements(nesting, both, kept, Apply(pool, "size", {first}));
}

/// Null if they share no value, but each has elements and one of those is null.
const Expr* ArraysOverlap(const Nesting& nesting, const Exprs& args) {
  ExprPool& pool = nesting.pool;
  const auto has = [&](const Expr* array, const char* test) {
    const Elements elements(nesting, array);
    const Expr* holds = test != nullptr ? Apply(pool, test, {elements.value()})
                                        : pool.Literal(true, Kind::kBoolean);
    return Quantified(pool, elements, holds, true);
  };
  const Expr* shares = has(OfTwoArrays(nesting, args, Kept::kOfBoth), "isnotnull");
  const Expr* may_share =
      Apply(pool, "and",
            {has(args[0], nullptr), has(args[1], nullptr),
             Apply(pool, "or", {has(args[0], "isnull"), has(args[1], "isnull")}),
             pool.Literal({}, Kind::kBoolean)});
  return Apply(pool, "or", {shares, may_share});
}

NestedFunction TwoArrayFunction(Kept kept) {
  return {2, 2, [kept](auto& nesting, auto& args) { return OfTwoArrays(nesting, args, kept); }};
}

const Expr* ArrayDistinct(const Nesting& nesting, const Exprs& args) {
  return DistinctElements(nesting, args[0], Kept::kAll,
                          nesting.pool.Literal(int64_t{0}, Kind::kInt));
}

}  // namespace

NestedFunctions ArraySetFunctions() {
  return {{"array_min",
           {1, 1, [](auto& nesting, auto& args) { return ArrayExtreme(nesting, args, false); }}},
          {"array_max",
           {1, 1, [](auto& nesting, auto& args) { return ArrayExtreme(nesting, args, true); }}},
          {"sort_array", {1, 2, SortArray}},
          {"array_distinct", {1, 1, ArrayDistinct}},
          {"array_union", TwoArrayFunction(Kept::kAll)},
          {"array_intersect", TwoArrayFunction(Kept::kOfBoth)},
          {"array_except", TwoArrayFunction(Kept::kOfFirstAlone)},
          {"arrays_overlap", {2, 2, ArraysOverlap}}};
}

}  // namespace parshall
