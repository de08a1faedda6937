#include "parshall/expr/nested/json_cells.h"

#include <algorithm>
#include <map>
#include <string>
#include <utility>

#include "parshall/base/json_scanner.h"
#include "parshall/base/json_text.h"
#include "parshall/base/strings.h"
#include "parshall/expr/functions/nested.h"
#include "parshall/expr/nested/each.h"
#include "parshall/expr/parse/lexer.h"
#include "parshall/types/arrow_vector.h"
#include "parshall/types/text_traits.h"

namespace parshall {
namespace {

// These two give their first argument. The second is all the cells of a path: of the text itself,
// or of its elements.
constexpr const char* kOfPathOp = "of a path";
constexpr const char* kElementsOfPathOp = "with elements of a path";

Type GuessOf(const Expr* cells) {
  TextTraits traits = TraitsOf(cells->type);
  traits.is_parsed = false;
  Type guess = cells->type;
  if (IsUnseen(cells)) guess.kind = Kind::kNull;
  return Guessed(guess, traits);
}

/// One guess for all the members of JSON objects.
Type GuessedMember(const Type& object) {
  Schema merged = {{"", Guessed(Kind::kNull)}};
  for (Field member : object.fields ? *object.fields : Schema()) {
    if (const auto problem = member.type.problem) {
      // The key may be data.
      std::string message = problem->message;
      const std::string key = Quoted(member.name);
      if (const size_t at = message.find(key); at != message.npos)
        message.replace(at, key.size(), "'value'");
      member.type.SetProblem(message, problem->spares_text);
    }
    Type& known = merged[0].type;
    if (known.is(Kind::kStruct) && member.type.is(Kind::kStruct)) {
      Schema fields = *known.fields;
      for (const Field& field : *member.type.fields) {
        if (std::ranges::count(fields, field.name, &Field::name) == 0) fields.push_back(field);
      }
      known.fields = std::make_shared<const Schema>(std::move(fields));
    }
    if (member.type.is(Kind::kString) && !known.is_opaque()) known = member.type;
    WidenGuesses(merged, {{"", member.type}});
  }
  return merged[0].type;
}

/// JSON objects as arrays of their keys and values.
Outcome<std::string> MembersAsEntries(Text json) {
  JsonScanner scanner;
  std::vector<std::string> entries;
  std::map<Text, size_t> places;
  const auto visit = [&](Text key, const JsonValue& value) {
    // Of a key that is there twice, the last counts.
    const size_t place = places.try_emplace(key, entries.size()).first->second;
    entries.resize(places.size());
    entries[place] = Concat(
        R"({"key":)", JsonString(key), R"(,"value":)",
        value.kind == JsonKind::kString ? JsonString(value.text) : std::string(value.text), "}");
  };
  if (!scanner.Scan(json, JsonKind::kObject, visit)) return Failure{"not a JSON object", true};
  return Concat("[", Join(entries, ","), "]");
}

const Expr* AsEntries(ExprPool& pool, const Expr* objects, bool may_be_arrays) {
  const auto convert = [may_be_arrays](Text json) -> Outcome<std::string> {
    if (may_be_arrays && !json.starts_with('{')) return std::string(json);
    return MembersAsEntries(json);
  };
  return pool.Call({std::string(kJsonEntriesOp), {may_be_arrays}}, Kind::kString, {objects},
                   RowKernel<std::string, Text>(convert));
}

/// The text of any element of the path that a text comes from. It depends on no value, and so is
/// the same node under any widening.
const Expr* PathOfText(ExprPool& pool, const Expr* text) {
  if (text->op.name == kOfPathOp) return PathOfText(pool, text->args[0]);
  if (text->op.name == kJsonEntriesOp)
    return AsEntries(pool, PathOfText(pool, text->args[0]), std::get<bool>(text->op.constants[0]));
  if (text->op == Op::kMember) {
    return JsonMember(pool, PathOfText(pool, text->args[0]),
                      std::get<std::string>(text->op.constants[0]));
  }
  const Expr* element = text->op == Op::kDecode ? text->args[0] : text;
  if (!IsVariable(element) && element->op.name != kPickOp) return text;
  const Expr* arrays = element->args[0]->args[0];
  if (arrays->op.name == kElementsOfPathOp) {
    const Expr* path = arrays->args[1];
    while (IsEach(path)) path = EachParts(path).body;
    return path;
  }
  arrays = PathOfText(pool, arrays);
  const Expr* any = Variable(pool, EntriesOf(pool, arrays), Kind::kString, LevelAbove({arrays}));
  return pool.Add({.op = Op::kDecode, .type = Kind::kString, .args = {any}});
}

/// How a check names a text that PathOfText gave.
std::string NameOfPath(const Expr* path) {
  if (path->op == Op::kMember)
    return Concat(NameOfPath(path->args[0]), ".",
                  QuoteName(std::get<std::string>(path->op.constants[0])));
  if (path->op.name == kJsonEntriesOp) return NameOfPath(path->args[0]);
  if (path->op != Op::kDecode || !IsVariable(path->args[0])) return path->text;
  return NameOfPath(path->args[0]->args[0]->args[0]) + "[]";
}

const Expr* ForAllElements(ExprPool& pool, const Expr* value) {
  while (const Expr* variable = InnermostVariable({value})) value = Each(pool, variable, value);
  return value;
}

Vector FirstArgument(const Inputs& in) {
  Vector out = SameValues(in);
  out.faults = in[0]->faults;
  return out;
}

}  // namespace

const Expr* GuessedCells(const Nesting& nesting, const Expr* text, const Type& guess) {
  if (guess.is_unusable()) TypeError(guess.problem->message);
  ExprPool& pool = nesting.pool;
  const Expr* path = guess.is_opaque() ? text : PathOfText(pool, text);
  const Expr* all = guess.is_opaque() ? text : ForAllElements(pool, path);
  if (all == text) return ParseCells(pool, text, guess, nesting.widenings);
  Exprs args = {text, all};
  // The planner finds the cells of the path among the arguments, and these follow their type.
  const Expr* leader = nullptr;
  if (path != text) {
    // Another check may use this node, and its messages must not have the index of this one.
    pool.set_text(NameOfPath(path));
    leader = GuessedCells(nesting, path, guess);
    args.push_back(ForAllElements(pool, leader));
    pool.set_text(text->text);
  }
  text = pool.Call(kOfPathOp, Kind::kString, args, FirstArgument, Calling::kLazy);
  return ParseCells(
      pool, text, guess,
      leader != nullptr ? Widenings{{text->fingerprint, leader->type}} : nesting.widenings);
}

const Expr* CellsOfPath(const Expr* text) {
  return text->op.name == kOfPathOp ? text->args[1] : text;
}

bool IsUnseen(const Expr* value) {
  return IsCells(value) && value->provisional && value->type.is(Kind::kString);
}

Type GuessedElement(const Type& collection) {
  if (collection.is(Kind::kStruct)) {
    return Guessed(
        Type::Struct({{"key", Guessed(Kind::kString)}, {"value", GuessedMember(collection)}}));
  }
  if (!collection.fields) return Guessed(Kind::kNull);
  const Type& element = collection.fields->at(0).type;
  const Type* leaf = &element;
  while (leaf->is(Kind::kArray) && leaf->fields) leaf = &leaf->fields->at(0).type;
  if (!leaf->is_number()) return element;
  // Arrays of numbers differ in depth, as GeoJSON's do, even if the first rows have only one.
  TextTraits traits = TraitsOf(element);
  traits.mixed = traits.mixed_with_numbers = true;
  return Guessed(element, traits);
}

const Expr* ListsOf(ExprPool& pool, const Expr* collection) {
  const bool is_object = IsCells(collection) && collection->type.is(Kind::kStruct);
  return is_object || IsUnseen(collection) ? AsEntries(pool, Written(collection), !is_object)
                                           : Written(collection);
}

const Expr* TextOfCodes(ExprPool& pool, const Expr* codes) {
  return pool.Call("text of codes", Kind::kString, {Written(codes), codes}, FirstArgument,
                   Calling::kLazy);
}

const Expr* AsJsonArrays(const Nesting& nesting, const Expr* texts, const Expr* element) {
  // An element that is an object or an array is text as well, so all of them go in quotes.
  const auto kernel = [](const Inputs& in) {
    const Entries& entries = EntriesIn(*in[0]);
    const VectorPtr cells = DecodeFlat(entries.Slice(0, entries.total()), Kind::kString);
    return Produce<std::string>(in[0]->valid, [&](int64_t row) {
      std::vector<std::string> parts;
      for (int64_t at = entries.offsets[row]; at < entries.offsets[row + 1]; ++at)
        parts.push_back(cells->valid[at] ? JsonString(cells->at<Text>(at)) : "null");
      return Concat("[", Join(parts, ","), "]");
    });
  };
  ExprPool& pool = nesting.pool;
  const Exprs args = {pool.Call("as JSON", Kind::kString, {EntriesOf(pool, texts)}, kernel),
                      ForAllElements(pool, PathOfText(pool, Written(element)))};
  Type array(Kind::kArray);
  array.fields = std::make_shared<const Schema>(Schema{{"element", GuessOf(element)}});
  return GuessedCells(
      nesting, pool.Call(kElementsOfPathOp, Kind::kString, args, FirstArgument, Calling::kLazy),
      Guessed(array));
}

}  // namespace parshall
