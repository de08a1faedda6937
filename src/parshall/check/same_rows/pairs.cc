#include "parshall/check/same_rows/pairs.h"

#include <algorithm>
#include <set>

#include "parshall/check/groups/by.h"
#include "parshall/check/keys/matching.h"
#include "parshall/check/keys/spelling.h"
#include "parshall/check/plan/other_side.h"
#include "parshall/check/same_rows/nested_text.h"
#include "parshall/expr/cast.h"
#include "parshall/expr/cells/text_shapes.h"
#include "parshall/expr/kernel.h"
#include "parshall/expr/parse/lexer.h"
#include "parshall/expr/registry.h"
#include "parshall/source/pandas_index.h"
#include "parshall/source/read_options.h"
#include "parshall/types/arrow_types.h"

namespace parshall {
namespace {

/// Its type is settled, so the other side's cells meet it as they are written.
bool IsPlainText(const Expr* column) {
  return column->type.is(Kind::kString) && !column->provisional;
}

bool IsNested(const Expr* column) {
  return column->type.is_opaque() && !column->type.is(Kind::kOther);
}

/// Among values a placeholder is missing, as it is for `not_null` and `unique`.
const Expr* WithoutPlaceholders(ExprPool& pool, const Expr* matched, const Expr* column,
                                const Expr* other) {
  const bool is_among_values = !column->type.is(Kind::kString) || !other->type.is(Kind::kString);
  if (!IsCells(column) || !matched->type.is(Kind::kString) || !is_among_values ||
      IsPlainText(other))
    return matched;
  const auto present = [](Text cell) {
    return IsPlaceholder(cell) ? Outcome<Text>(std::nullopt) : cell;
  };
  return pool.Call({Op::kOneSpelling, {std::string("without placeholders")}}, Kind::kString,
                   {matched}, RowKernel<Text, Text>(present));
}

std::pair<const Expr*, const Expr*> ByValue(ExprPool& pool, const Expr* column,
                                            ExprPool& other_pool, const Expr* other) {
  const auto either = [&](auto test) { return test(column, other) || test(other, column); };
  const auto are_unlike = [](const Expr* a, const Expr* b) {
    const bool may_be_nested =
        IsNested(b) || Written(b)->type.is(Kind::kString) || b->type.is(Kind::kNull);
    return IsNested(a) && may_be_nested &&
           (IsCells(a) || IsCells(b) || !PackAlike(a->type, b->type));
  };
  if (either(are_unlike)) {
    const auto meaning = [](const Expr* side) { return IsCells(side) ? Type() : side->type; };
    return {AsNestedText(pool, column, meaning(other)),
            AsNestedText(other_pool, other, meaning(column))};
  }
  if (either([](auto* a, auto* b) { return IsPlainText(a) && !IsUuid(a->type) && IsCells(b); }))
    return {AsInFile(column), AsInFile(other)};
  // Many databases store a boolean as 1 or 0.
  const auto are = [](const Expr* a, const Expr* b) {
    return a->type.is(Kind::kBoolean) && b->type.is_number();
  };
  if (!either(are)) return AsMatchingKeys(pool, column, other_pool, other);
  const auto as_truth = [](ExprPool& own, const Expr* side) {
    const Expr* text =
        OneSpelling(own, Cast(own, Written(side), Kind::kString), Kind::kDouble, false);
    return OneSpelling(own, AsCastWrites(own, text, Kind::kBoolean), Kind::kBoolean, false);
  };
  return {as_truth(pool, column), as_truth(other_pool, other)};
}

Schema OwnColumns(Schema schema) {
  std::erase_if(schema, [](const Field& field) {
    return field.name == kRaggedColumn || IsCarriedIndex(field);
  });
  return schema;
}

std::string PathInto(const Schema& schema, const std::string& parent) {
  return (FindField(schema, parent) ? QuoteName(parent) : parent) + ".";
}

/// A field's new name may be given with the path of its struct.
std::string LastPart(const std::string& name, const std::string& prefix) {
  return name.starts_with(prefix) ? name.substr(prefix.size()) : name;
}

class Pairing {
 public:
  Pairing(const RowComparison& comparison, Binder& here, Binder& in_ref)
      : comparison_(comparison), here_(here), in_ref_(in_ref) {}

  ColumnPairs Of(const KeyColumns& by) {
    ColumnPairs pairs;
    const KeyColumns theirs = InOtherSide("table", comparison_.ref,
                                          [&] { return KeyNamed(in_ref_, Renamed(by.names())); });
    for (size_t i = 0; i < by.names().size(); ++i)
      pairs.key.push_back(Matched(by.names()[i], by.values()[i], theirs.values()[i]));
    for (const std::string& name : comparison_.key) Add(name, Renamed({name})[0], &pairs.key);
    std::vector<ColumnPair>* rest = comparison_.key.empty() ? &pairs.key : &pairs.values;
    is_value_ = true;
    for (const std::string& name : comparison_.columns) {
      if (!IsIgnored(name)) Add(name, Renamed({name})[0], rest);
    }
    if (comparison_.columns.empty())
      AddAll("", OwnColumns(here_.schema()), "", OwnColumns(in_ref_.schema()), rest);
    if (pairs.key.size() == by.names().size()) TypeError("there is no column to compare");
    for (const std::string& name : comparison_.ignore) RequireUsed("ignore", name);
    for (const auto& entry : comparison_.renamed) RequireUsed("renamed", entry.first);
    for (const auto& entry : comparison_.within) RequireUsed("within", entry.first);
    return pairs;
  }

 private:
  /// Whether a setting's name is that of the column, which shows that it is no slip.
  bool Names(const std::string& setting, const std::string& given, const std::string& column) {
    const auto has_exactly = [&](const Binder& binder) {
      return std::ranges::count(binder.schema(), given, &Field::name) > 0;
    };
    const bool names = given == column || (EqualsIgnoreCase(given, column) && !has_exactly(here_) &&
                                           !has_exactly(in_ref_));
    if (names) used_.emplace(setting, given);
    return names;
  }

  void RequireUsed(const std::string& setting, const std::string& name) const {
    if (used_.contains({setting, name})) return;
    TypeError(Concat(setting, " names ", Quoted(name), ", which is no column that is compared",
                     Suggestion(name, parshall::Names(here_.schema()))));
  }

  const std::string* Setting(const std::string& setting,
                             const std::map<std::string, std::string>& of_columns,
                             const std::string& column) {
    const auto found = std::ranges::find_if(
        of_columns, [&](const auto& entry) { return Names(setting, entry.first, column); });
    return found != of_columns.end() ? &found->second : nullptr;
  }

  Columns Renamed(Columns names) {
    for (std::string& name : names) {
      if (const std::string* theirs = Setting("renamed", comparison_.renamed, name)) name = *theirs;
    }
    return names;
  }

  bool IsIgnored(const std::string& column) {
    return std::ranges::any_of(
        comparison_.ignore, [&](const std::string& name) { return Names("ignore", name, column); });
  }

  /// The columns of two tables, or the fields of two structs. None is passed over in silence.
  void AddAll(const std::string& prefix, const Schema& ours, const std::string& their_prefix,
              const Schema& theirs, std::vector<ColumnPair>* pairs) {
    const auto path = [](const std::string& start, const std::string& name) {
      return start.empty() ? name : start + QuoteName(name);
    };
    std::vector<bool> is_paired(theirs.size());
    Columns only_here;
    Columns only_in_ref;
    for (const Field& field : ours) {
      const std::string name = path(prefix, field.name);
      const std::string* renamed = Setting("renamed", comparison_.renamed, name);
      std::optional<int> other =
          FindField(theirs, renamed ? LastPart(*renamed, their_prefix) : field.name);
      // Another column may have that very name.
      if (other && !renamed && &ours[FindField(ours, theirs[*other].name).value_or(0)] != &field)
        other.reset();
      if (other) is_paired[*other] = true;
      if (IsIgnored(name)) continue;
      if (other) {
        Add(name, path(their_prefix, theirs[*other].name), pairs);
      } else {
        only_here.push_back(name);
      }
    }
    for (size_t i = 0; i < theirs.size(); ++i) {
      const std::string name = path(their_prefix, theirs[i].name);
      if (!IsIgnored(name) && !is_paired[i]) only_in_ref.push_back(name);
    }
    Columns lacks;
    if (!only_here.empty()) lacks.push_back("only the data has " + Join(only_here, ", "));
    if (!only_in_ref.empty())
      lacks.push_back(Concat("only ", comparison_.ref, " has ", Join(only_in_ref, ", ")));
    if (lacks.empty()) return;
    TypeError(Concat("the tables have different columns: ", Join(lacks, ", and "),
                     "; say which to compare with columns, ignore or renamed"));
  }

  void Add(const std::string& name, const std::string& their_name, std::vector<ColumnPair>* pairs) {
    const Expr* ours = here_.BindColumn(name);
    const Expr* theirs =
        InOtherSide("table", comparison_.ref, [&] { return in_ref_.BindColumn(their_name); });
    if (!added_.insert(ours).second) return;
    if (!ours->type.is(Kind::kStruct) || !theirs->type.is(Kind::kStruct))
      return pairs->push_back(Matched(name, ours, theirs));
    pairs->push_back({name + " is present", Apply(here_.pool(), "isnotnull", {ours}),
                      Apply(in_ref_.pool(), "isnotnull", {theirs})});
    AddAll(PathInto(here_.schema(), name), *ours->type.fields,
           PathInto(in_ref_.schema(), their_name), *theirs->type.fields, pairs);
  }

  ColumnPair Matched(const std::string& name, const Expr* ours, const Expr* theirs) {
    std::optional<Allowance> allowance;
    if (const std::string* amount =
            is_value_ ? Setting("within", comparison_.within, name) : nullptr)
      allowance.emplace(name, *amount);
    const auto [here, in_ref] = allowance
                                    ? allowance->Match(here_.pool(), ours, in_ref_.pool(), theirs)
                                    : ByValue(here_.pool(), ours, in_ref_.pool(), theirs);
    return {name, WithoutPlaceholders(here_.pool(), here, ours, theirs),
            WithoutPlaceholders(in_ref_.pool(), in_ref, theirs, ours), allowance};
  }

  const RowComparison& comparison_;
  Binder& here_;
  Binder& in_ref_;
  bool is_value_ = false;
  std::set<const Expr*> added_;
  std::set<std::pair<std::string, std::string>> used_;
};

}  // namespace

ColumnPairs PairColumns(const RowComparison& comparison, const KeyColumns& by, Binder& here,
                        Binder& in_ref) {
  return Pairing(comparison, here, in_ref).Of(by);
}

}  // namespace parshall
