#include "parshall/expr/nested/values.h"

#include <arrow/array/data.h>
#include <arrow/type.h>

#include <algorithm>
#include <utility>

#include "parshall/base/strings.h"
#include "parshall/expr/functions/nested.h"
#include "parshall/expr/nanoseconds.h"
#include "parshall/expr/parse/lexer.h"
#include "parshall/types/arrow_types.h"
#include "parshall/types/arrow_vector.h"
#include "parshall/types/text_traits.h"
#include "parshall/types/to_arrow.h"

namespace parshall {
namespace {

bool HasSeveralShapes(const Expr* value) { return IsCells(value) && TraitsOf(value->type).mixed; }

/// The keys of JSON objects may be data, so it names only a word that the suite nearly has.
[[noreturn]] void NoSuchMember(const Expr* object, const std::string& name) {
  constexpr size_t kMostFields = 100;
  std::vector<std::string> words = Names(*object->type.fields);
  if (words.size() > kMostFields) words.clear();
  std::erase_if(words, [](const std::string& word) { return QuoteName(word) != word; });
  std::string hint = Suggestion(name, words);
  if (hint.empty()) {
    const bool in_array = object->text.find("[]") != std::string::npos;
    hint = Concat("; if it is optional, write ", in_array ? "x" : object->text, "[", Quoted(name),
                  "] in ", in_array ? "a lambda, as of forall" : "an expression",
                  ", which is NULL where it is missing");
  }
  TypeError(Concat(object->text, " has no field ", Quoted(name), " in any row", hint));
}

Type TypeOfElements(const Expr* collection) {
  const Type& type = collection->type;
  if (IsCells(collection)) return GuessedElement(type);
  if (type.is(Kind::kNull)) return TypeFromArrow(*arrow::null());
  const ArrowTypePtr element = WithExtensions(*type.stored->field(0));
  return TypeFromArrow(*(type.is(Kind::kMap) ? KeyAndValue(*element) : element));
}

/// The type of the elements that an array of the node's values has.
ArrowTypePtr StoredTypeOf(const Expr* body) {
  return IsWrapped(body) && body->type.stored ? Workable(body->type.stored)
                                              : TypeToArrow(body->type);
}

[[noreturn]] void NotA(std::string_view wanted, const Expr* value) {
  TypeError(Concat("type error: expected ", wanted, ", but ", value->text, " is ",
                   Described(value->type)));
}

}  // namespace

const Expr* UsableValues(const Nesting& nesting, const Expr* wrapped, const Type& type) {
  if (type.is_unusable()) TypeError(type.problem->message);
  if (type.is_opaque() && !type.is_guessed()) return wrapped;
  const Expr* values = nesting.pool.Add(
      {.op = Op::kDecode, .type = type.is_guessed() ? Kind::kString : type, .args = {wrapped}});
  return type.is_guessed() ? GuessedCells(nesting, values, type) : values;
}

bool IsWrapped(const Expr* expr) {
  return expr->op == Op::kField || IsVariable(expr) || expr->op.name == kPickOp;
}

void NoSuchName(const std::string& what, std::string_view name, const Schema& schema) {
  constexpr size_t kListed = 12;
  std::vector<std::string> known = Names(schema);
  std::string hint = Suggestion(name, known);
  if (hint.empty() && !known.empty()) {
    const bool cut = known.size() > kListed;
    known.resize(std::min(known.size(), kListed));
    std::ranges::transform(known, known.begin(), Quoted);
    hint = Concat("; there ", known.size() == 1 ? "is " : "are ", Join(known, ", "),
                  cut ? " and more" : "");
  }
  TypeError(Concat(what, " ", Quoted(name), hint));
}

const Expr* FieldValues(const Nesting& nesting, const Expr* parent, const std::string& name) {
  ExprPool& pool = nesting.pool;
  if (parent->type.is(Kind::kArray)) {
    pool.set_text(parent->text + "[]");
    const Elements elements(nesting, parent);
    if (!elements.value()->type.is(Kind::kArray)) {
      const Expr* field = FieldValues(nesting, elements.value(), name);
      pool.set_text(Concat(parent->text, ".", QuoteName(name)));
      return elements.Transform(field);
    }
  }
  if (parent->type.is(Kind::kNull)) return parent;
  if (IsUnseen(parent) || (HasSeveralShapes(parent) && !parent->type.is_opaque())) {
    pool.set_text(Concat(parent->text, ".", QuoteName(name)));
    return GuessedCells(nesting, JsonMember(pool, parent, name), Guessed(Kind::kNull));
  }
  if (!parent->type.is(Kind::kStruct)) {
    TypeError(Concat("type error: ", parent->text, " is ", Described(parent->type),
                     ", not a struct, so it has no field ", Quoted(name)));
  }
  const Schema& fields = *parent->type.fields;
  const std::optional<int> index = FindField(fields, name);
  if (!index && IsCells(parent)) NoSuchMember(parent, name);
  if (!index) NoSuchName(parent->text + " has no field", name, fields);
  const Field& field = fields[*index];
  pool.set_text(Concat(parent->text, ".", QuoteName(field.name)));
  if (IsCells(parent))
    return GuessedCells(nesting, JsonMember(pool, parent, field.name), field.type);
  return UsableValues(nesting, StructField(pool, parent, *index), field.type);
}

bool MayBeArray(const Expr* value) {
  return value->type.is(Kind::kArray) || value->type.is(Kind::kNull) || IsUnseen(value) ||
         (HasSeveralShapes(value) && !value->type.is_opaque());
}

bool MayBeMap(const Expr* value) {
  return value->type.is(Kind::kMap) || value->type.is(Kind::kNull) || IsUnseen(value) ||
         (IsCells(value) && value->type.is(Kind::kStruct));
}

const Expr* RequireArray(const Expr* value) {
  if (!MayBeArray(value)) NotA("an array", value);
  return value;
}

const Expr* RequireMap(const Expr* value) {
  if (!MayBeMap(value)) NotA("a map", value);
  return value;
}

Elements::Elements(const Nesting& nesting, const Expr* collection, Exprs beside)
    : nesting_(nesting), collection_(collection) {
  if (!MayBeArray(collection) && !MayBeMap(collection)) NotA("an array or a map", collection);
  type_ = TypeOfElements(collection);
  beside.push_back(collection);
  // A state's keys hold the types of nodes, and must not depend on a guess.
  variable_ = Variable(nesting.pool, EntriesOf(nesting.pool, ListsOf(nesting.pool, collection)),
                       type_.is_guessed() ? Kind::kString : type_, LevelAbove(beside));
}

const Expr* Elements::Transform(const Expr* body) const {
  if (body->op != Op::kGuessedCells) return ArrayOfValues(nesting_.pool, variable_, body);
  return AsJsonArrays(nesting_, ArrayOfValues(nesting_.pool, variable_, Written(body)), body);
}

const Expr* Elements::At(const Expr* position) const {
  const auto kernel = [](const Inputs& in) {
    const Entries& entries = EntriesIn(*in[0]);
    std::vector<int64_t> places(entries.rows(), -1);
    AllValid(in).ForEach(
        [&](int64_t row) { places[row] = entries.starts[row] + in[1]->at<int64_t>(row); });
    return Wrap(TakeOrNull(entries.child, places));
  };
  return UsableValues(nesting_,
                      CallNested(nesting_.pool, std::string(kPickOp), variable_->type,
                                 {entries(), position}, kernel),
                      type_);
}

const Expr* Elements::Select(Operation op, Exprs args, Kernel kernel, Kind kind) const {
  args.insert(args.begin(), entries());
  const Type type = kind == Kind::kMap ? collection_->type : ArrayOfType(StoredTypeOf(variable_));
  const Expr* some = CallNested(nesting_.pool, std::move(op), type, args, std::move(kernel));
  return type_.is_guessed() ? AsJsonArrays(nesting_, some, value()) : some;
}

const Expr* ArrayOfValues(ExprPool& pool, const Expr* variable, const Expr* body) {
  // Elements that are only passed on keep their stored form, and all keep their nanoseconds.
  if (body->op == Op::kDecode && IsWrapped(body->args[0])) body = body->args[0];
  if (!IsWrapped(body) && HasNanos(body)) body = ExactKey(pool, body);
  const ArrowTypePtr element = StoredTypeOf(body);
  const auto kernel = [body, element](const Inputs& in) {
    const ElementValues& values = ValuesIn(*in[0]);
    Arrays parts;
    for (const VectorPtr& part : values.parts) {
      const bool is_stored = (IsWrapped(body) || body->type.is_opaque()) && part->valid.Any();
      parts.push_back(is_stored         ? WithValidity(*part)
                      : IsWrapped(body) ? arrow::ArrayData::Make(arrow::null(), part->size(),
                                                                 {nullptr}, part->size())
                                        : ToArrow(*part, body->type));
    }
    Vector out = Listed(in[0]->valid, values.entries().offsets, Concatenated(parts, element));
    values.PassFaults(&out);
    return out;
  };
  return CallNested(pool, "transform", ArrayOfType(element), {Each(pool, variable, body)}, kernel);
}

const Expr* FlattenValues(ExprPool& pool, const Expr* arrays, bool skips_nulls) {
  const Expr* entries = EntriesOf(pool, arrays);
  const auto kernel = [entries, skips_nulls](const Inputs& in) {
    const Entries& outer = EntriesIn(*in[0]);
    const Vector lists = Wrap(outer.Slice(0, outer.total()));
    const Vector of_inner = entries->kernel({&lists});
    const Entries& inner = EntriesIn(of_inner);
    std::vector<int64_t> offsets = outer.offsets;
    for (int64_t& offset : offsets) offset = inner.offsets[offset];
    return Listed(skips_nulls ? in[0]->valid : in[0]->valid - outer.RowsWithAny(~lists.valid),
                  offsets, inner.Slice(0, inner.total()));
  };
  return CallNested(pool, {"flatten", {skips_nulls}},
                    ArrayOfType(Workable(EntryType(EntryType(arrays->type)).stored)), {entries},
                    kernel);
}

}  // namespace parshall
