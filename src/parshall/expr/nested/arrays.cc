// Making arrays, and finding their elements and the values of maps.

#include <arrow/array/data.h>
#include <arrow/type.h>

#include <algorithm>

#include "parshall/base/strings.h"
#include "parshall/expr/cast.h"
#include "parshall/expr/cells/plain_cells.h"
#include "parshall/expr/nanoseconds.h"
#include "parshall/expr/nested/functions.h"
#include "parshall/expr/parse/path.h"
#include "parshall/expr/registry.h"
#include "parshall/types/arrow_types.h"
#include "parshall/types/arrow_vector.h"
#include "parshall/types/to_arrow.h"

namespace parshall {
namespace {

constexpr Failure kOutOfBounds{"an index beyond the array (get and try_element_at give NULL)"};
constexpr Failure kZeroIndex{"the index 0, where elements count from 1"};

const Expr* AsIndex(ExprPool& pool, const Expr* index) {
  if (index->type.is_number() && !index->type.is_integer() && !IsCells(index)) {
    TypeError(Concat("type error: an index is an integer, but ", index->text, " is ",
                     Described(index->type)));
  }
  return Coerce(pool, index, Kind::kBigInt);
}

/// From 1, a negative index counts from the end.
const Expr* ElementAt(const Nesting& nesting, const Exprs& args, int64_t from, bool may_miss) {
  const Elements elements(nesting, RequireArray(args[0]));
  const auto kernel = [=](const Inputs& in) {
    return Produce<int64_t>(AllValid(in), [&](int64_t row) -> Outcome<int64_t> {
      const int64_t size = EntriesIn(*in[0]).size(row);
      const auto index = in[1]->at<int64_t>(row);
      if (from == 1 && index == 0) return kZeroIndex;
      const int64_t position = from == 0 ? index : index + (index < 0 ? size : -1);
      if (position >= 0 && position < size) return position;
      return may_miss ? Outcome<int64_t>(std::nullopt) : kOutOfBounds;
    });
  };
  return elements.At(nesting.pool.Call({std::string(kPositionOp), {from, may_miss}}, Kind::kBigInt,
                                       {elements.entries(), AsIndex(nesting.pool, args[1])},
                                       kernel));
}

/// The position from 0 of the first element that passes, or null.
const Expr* FirstPassing(ExprPool& pool, const Elements& elements, const Expr* test) {
  const auto kernel = [](const Inputs& in) {
    const ElementValues& values = ValuesIn(*in[0]);
    const Entries& entries = values.entries();
    const Bits passing = values.Joined(&Vector::True);
    Vector out = Produce<int64_t>(entries.RowsWithAny(passing), [&](int64_t row) {
      return passing.Next(entries.offsets[row]) - entries.offsets[row];
    });
    values.PassFaults(&out, &passing);
    return out;
  };
  return pool.Call("first passing", Kind::kBigInt, {elements.Each(test)}, kernel);
}

/// The result, but null where the collection or the other argument is, or with their faults.
const Expr* WhereBothAre(ExprPool& pool, const Elements& elements, const Expr* other,
                         const Expr* result) {
  return pool.Call(std::string(kWhereBothOp), result->type, {elements.entries(), other, result},
                   [](const Inputs& in) {
                     Vector out = SameValues({in[2]});
                     out.valid = AllValid(in);
                     return out;
                   });
}

const Expr* ValueOfKey(const Nesting& nesting, const Exprs& args) {
  ExprPool& pool = nesting.pool;
  const Expr* map = RequireMap(args[0]);
  const auto* name = args[1]->literal ? std::get_if<std::string>(&*args[1]->literal) : nullptr;
  if (name != nullptr && map->type.is(Kind::kStruct) &&
      std::ranges::count(*map->type.fields, *name, &Field::name) > 0) {
    return FieldValues(nesting, map, *name);
  }
  const Elements entries(nesting, map, args);
  const Expr* position = FirstPassing(pool, entries, Apply(pool, "=", {entries.key(), args[1]}));
  return FieldValues(nesting, entries.At(WhereBothAre(pool, entries, args[1], position)), "value");
}

/// Of a column that has only nulls so far, the index has to tell.
bool IsLookUp(const Exprs& args) {
  return MayBeMap(args[0]) && !(MayBeArray(args[0]) && args[1]->type.is_integer());
}

const Expr* Subscript(const Nesting& nesting, const Exprs& args) {
  if (args[0]->type.is(Kind::kStruct) && !IsCells(args[0]))
    return FieldValues(nesting, args[0], ConstantText(args[1], "a field's name").value_or(""));
  return IsLookUp(args) ? ValueOfKey(nesting, args)
                        : ElementAt(nesting, args, 0, /*may_miss=*/false);
}

const Expr* Contains(const Nesting& nesting, const Exprs& args, bool of_map) {
  ExprPool& pool = nesting.pool;
  const Elements elements(nesting, (of_map ? RequireMap : RequireArray)(args[0]), args);
  const Expr* test = Apply(pool, "=", {of_map ? elements.key() : elements.value(), args[1]});
  return WhereBothAre(pool, elements, args[1], Quantified(pool, elements, test, true));
}

const Expr* ArrayPosition(const Nesting& nesting, const Exprs& args) {
  ExprPool& pool = nesting.pool;
  const Elements elements(nesting, RequireArray(args[0]), args);
  const Expr* found = FirstPassing(pool, elements, Apply(pool, "=", {elements.value(), args[1]}));
  const Expr* from_one = Apply(pool, "+", {found, pool.Literal(int64_t{1}, Kind::kBigInt)});
  return WhereBothAre(pool, elements, args[1],
                      Apply(pool, "coalesce", {from_one, pool.Literal(int64_t{0}, Kind::kBigInt)}));
}

const Expr* MakeArray(const Nesting& nesting, Exprs given) {
  ExprPool& pool = nesting.pool;
  if (AreCodes(given) && std::ranges::none_of(given, IsRespelled)) {
    const Expr* widest = std::ranges::max(given, {}, [](auto* arg) { return arg->type.kind; });
    for (const Expr*& arg : given) arg = TextOfCodes(pool, arg);
    return AsJsonArrays(nesting, MakeArray(nesting, given), widest);
  }
  for (const Expr*& arg : given) {
    if (!IsCells(arg) || !arg->type.is(Kind::kArray)) continue;
    const Elements elements(nesting, arg);
    arg = ArrayOfValues(pool, elements.variable(), elements.value());
  }
  const auto nested = std::ranges::find_if(given, [](auto* arg) { return arg->type.is_opaque(); });
  Exprs args = nested == given.end() ? CoerceAll(pool, PreferWritten(given)) : given;
  const Type type = nested != given.end() ? (*nested)->type : args.empty() ? Type() : args[0]->type;
  for (const Expr* arg : args) {
    if (arg->type.is(Kind::kNull) || ComparableName(arg->type) == ComparableName(type) ||
        !type.is_opaque())
      continue;
    TypeError(
        Concat("type error: one array cannot hold ", FullName(type), " and ", FullName(arg->type)));
  }
  ArrowTypePtr element = TypeToArrow(type);
  for (const Expr*& arg : args) {
    if (!HasNanos(arg)) continue;
    arg = ExactKey(pool, arg);
    element = arg->type.stored;
  }
  std::vector<Type> types = TypesOf(args);
  std::ranges::replace(types, Type(), type);
  const int64_t count = std::ssize(args);
  const auto kernel = [types, element, count](const Inputs& in) {
    const int64_t rows = in[0]->size();
    Arrays columns;
    for (int64_t i = 0; i < count; ++i) columns.push_back(ToArrow(*in[i], types[i]));
    std::vector<int64_t> places;
    std::vector<int64_t> offsets = {0};
    for (int64_t row = 0; row < rows; ++row) {
      for (int64_t i = 0; i < count; ++i) places.push_back(i * rows + row);
      offsets.push_back(std::ssize(places));
    }
    return Listed(Bits(rows, true), offsets, TakeOrNull(Concatenated(columns, element), places));
  };
  // A kernel learns the number of rows from an argument.
  if (args.empty()) args = {pool.Literal({}, Kind::kNull)};
  return CallNested(pool, {"array", {count}}, ArrayOfType(element), args, kernel,
                    Calling::kSeesNulls);
}

const Expr* SliceOfArray(const Nesting& nesting, const Exprs& args) {
  const auto kernel = [](const Inputs& in) {
    const Entries& entries = EntriesIn(*in[0]);
    Vector rows(AllValid(in));
    ChosenElements selection(entries);
    for (int64_t row = 0; row < rows.size(); selection.EndRow(), ++row) {
      if (!rows.valid[row]) continue;
      const auto start = in[1]->at<int64_t>(row);
      const auto length = in[2]->at<int64_t>(row);
      if (start == 0 || length < 0) {
        rows.Fail(row, start == 0 ? kZeroIndex.reason : "a negative length", false);
        continue;
      }
      const int64_t size = entries.size(row);
      const int64_t first = start + (start < 0 ? size : -1);
      for (int64_t at = first; at >= 0 && at < size && at - first < length; ++at)
        selection.Add(row, entries.offsets[row] + at);
    }
    Vector out = selection.Finish(rows.valid);
    out.faults = rows.faults;
    return out;
  };
  return Elements(nesting, RequireArray(args[0]))
      .Select("slice", {AsIndex(nesting.pool, args[1]), AsIndex(nesting.pool, args[2])}, kernel);
}

const Expr* FlattenArrays(const Nesting& nesting, const Exprs& args) {
  ExprPool& pool = nesting.pool;
  const Elements outer(nesting, RequireArray(args[0]));
  const Elements inner(nesting, RequireArray(outer.value()));
  const Expr* arrays = ArrayOfValues(pool, outer.variable(),
                                     ArrayOfValues(pool, inner.variable(), inner.variable()));
  const Expr* flat = FlattenValues(pool, arrays, /*skips_nulls=*/false);
  return IsCells(args[0]) ? AsJsonArrays(nesting, flat, inner.value()) : flat;
}

const Expr* ArrayJoin(const Nesting& nesting, const Exprs& given) {
  ExprPool& pool = nesting.pool;
  const Elements elements(nesting, RequireArray(given[0]));
  Exprs args = {elements.Each(Coerce(pool, elements.value(), Kind::kString))};
  for (size_t i = 1; i < given.size(); ++i) args.push_back(Coerce(pool, given[i], Kind::kString));
  return pool.Call("array_join", Kind::kString, args, [](const Inputs& in) {
    const ElementValues& texts = ValuesIn(*in[0]);
    const std::vector<int64_t>& offsets = texts.entries().offsets;
    Vector out = Produce<std::string>(AllValid(in), [&](int64_t row) {
      std::vector<std::string> parts;
      for (int64_t at = offsets[row]; at < offsets[row + 1]; ++at) {
        if (texts.is_valid(at) || in.size() > 2)
          parts.emplace_back(texts.is_valid(at) ? texts.at<Text>(at) : in[2]->at<Text>(row));
      }
      return Join(parts, in[1]->at<Text>(row));
    });
    texts.PassFaults(&out);
    return out;
  });
}

NestedFunction ElementAtFunction(bool may_miss) {
  return {2, 2, [may_miss](const Nesting& nesting, const Exprs& args) {
            return IsLookUp(args) ? ValueOfKey(nesting, args)
                                  : ElementAt(nesting, args, 1, may_miss);
          }};
}

NestedFunction PartOfMap(const Expr* (Elements::*part)() const) {
  return {1, 1, [part](const Nesting& nesting, const Exprs& args) {
            const Elements entries(nesting, RequireMap(args[0]));
            return entries.Transform((entries.*part)());
          }};
}

const Expr* ArrayCompact(const Nesting& nesting, const Exprs& args) {
  const Elements elements(nesting, RequireArray(args[0]));
  return Filtered(elements, Apply(nesting.pool, "isnotnull", {elements.value()}));
}

const Expr* AnyElement(const Nesting& nesting, const Exprs& args) {
  nesting.pool.set_text(args[0]->text + "[]");
  return Elements(nesting, args[0]).value();
}

}  // namespace

NestedFunctions ArrayFunctions() {
  return {
      {std::string(kSubscriptCall), {2, 2, Subscript}},
      {std::string(kElementCall), {1, 1, AnyElement}},
      {"get", {2, 2, [](auto& nesting, auto& args) { return ElementAt(nesting, args, 0, true); }}},
      {"element_at", ElementAtFunction(/*may_miss=*/false)},
      {"try_element_at", ElementAtFunction(/*may_miss=*/true)},
      {"array", {0, kAnyNumber, MakeArray}},
      {"array_contains",
       {2, 2, [](auto& nesting, auto& args) { return Contains(nesting, args, false); }}},
      {"map_contains_key",
       {2, 2, [](auto& nesting, auto& args) { return Contains(nesting, args, true); }}},
      {"array_position", {2, 2, ArrayPosition}},
      {"array_compact", {1, 1, ArrayCompact}},
      {"array_join", {2, 3, ArrayJoin}},
      {"slice", {3, 3, SliceOfArray}},
      {"flatten", {1, 1, FlattenArrays}},
      {"map_keys", PartOfMap(&Elements::key)},
      {"map_values", PartOfMap(&Elements::item)},
      {"map_entries", PartOfMap(&Elements::value)}};
}

}  // namespace parshall
