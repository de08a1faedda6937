#include <arrow/type.h>

#include <algorithm>
#include <set>

#include "parshall/base/strings.h"
#include "parshall/check/builtin.h"
#include "parshall/check/catalogue.h"
#include "parshall/check/column_tests.h"
#include "parshall/expr/arrow_vector.h"
#include "parshall/expr/literals.h"
#include "parshall/expr/params.h"
#include "parshall/expr/registry.h"
#include "parshall/source/read_options.h"

namespace parshall {
namespace {

/// As Spark SQL writes it, with the elements of arrays and maps.
std::string FullName(const Type& type) {
  const auto of = [](const ArrowTypePtr& stored) { return FullName(TypeFromArrow(*stored)); };
  if (const auto* map = dynamic_cast<const arrow::MapType*>(type.stored.get())) {
    return Concat("map<", of(map->key_type()), ",", of(map->item_type()), ">");
  }
  if (type.is(Kind::kArray) && type.stored && type.stored->num_fields() == 1) {
    return Concat("array<", of(type.stored->field(0)->type()), ">");
  }
  if (!type.fields) return type.ToString();
  std::vector<std::string> parts;
  for (const Field& field : *type.fields)
    parts.push_back(Concat(field.name, ":", FullName(field.type)));
  return Concat("struct<", Join(parts, ","), ">");
}

/// In lower case, without blanks, and with one name for each type.
std::string Normalised(std::string_view written) {
  std::string text = Lower(written);
  std::erase_if(text, [](char c) { return c == ' ' || c == '`'; });
  std::string name;
  for (size_t at = 0; at < text.size();) {
    const size_t end = std::min(text.find_first_of("<>(),:", at), text.size());
    std::string word = text.substr(at, end - at);
    if (!word.empty() && !IsDigit(word[0]) && text[end] != ':') {
      const std::optional<Type> type = TypeNamed(word == "timestamp_ntz" ? "timestamp" : word);
      if (type) {
        word = type->is(Kind::kDecimal) ? "decimal" : type->ToString();
      } else if (word != "array" && word != "map" && word != "struct" && word != "void") {
        TypeError(Concat("there is no type ", Quoted(word)));
      }
    }
    name += word + text.substr(end, 1);
    at = end + 1;
  }
  if (name.empty()) TypeError("a type is empty");
  return name;
}

/// A bare decimal, array, map or struct stands for any.
bool Fits(const Type& type, const std::string& wanted) {
  std::string name = Lower(FullName(type));
  std::erase(name, ' ');
  return name == wanted || name.substr(0, name.find_first_of("<(")) == wanted;
}

class SchemaCheck final : public TypedObservableCheck {
 public:
  /// An empty type is any.
  using Wanted = std::vector<std::pair<std::string, std::string>>;

  SchemaCheck(const std::string& name, CheckOptions options, Wanted wanted, OtherColumns others)
      : TypedObservableCheck(name, std::move(options)),
        wanted_(std::move(wanted)),
        others_(others) {}

  std::map<std::string, std::string> Aggregations() const override { return {}; }

  /// Each figure is named for a fault, and is 0 unless the data has it.
  std::map<std::string, const Expr*> Bind(Binder& binder,
                                          const Aggregates& aggregates) const override {
    ExprPool& pool = binder.pool();
    const Expr* certain = pool.Literal(int64_t{1}, Kind::kBigInt);
    std::map<std::string, const Expr*> faults;
    std::set<std::optional<int>> named;
    for (const auto& [name, type] : wanted_) {
      const std::optional<int> top = FindField(binder.schema(), name);
      named.insert(top ? top : FindField(binder.schema(), SplitPath(name)[0]));
      const Expr* column = Find(binder, name);
      if (column == nullptr) {
        faults[Concat("there is no column ", Quoted(name))] = certain;
      } else if (type.empty()) {
        continue;
      } else if (IsCells(column) && !column->type.is_opaque() &&
                 TypeNamed(type.substr(0, type.find('(')))) {
        // A text file has no types, so a column has any that all its cells can be read as.
        const Expr* reads =
            ReadsAs(pool, column, ParseType(type == "decimal" ? "double" : type), "");
        faults[Concat(Quoted(name), " has cells that are not ", type)] =
            aggregates.bind({.name = "count_if", .args = {Apply(pool, "not", {reads})}});
      } else if (!Fits(column->type, type)) {
        faults[Concat(Quoted(name), " is ", FullName(column->type), ", not ", type)] = certain;
      }
    }
    for (int i = 0; others_ == OtherColumns::kRefused && i < std::ssize(binder.schema()); ++i) {
      if (!named.contains(i) && binder.schema()[i].name != kRaggedColumn)
        faults[Concat(Quoted(binder.schema()[i].name), " is not expected")] = certain;
    }
    return faults;
  }

  Verdict Judge(const std::map<std::string, Value>& values) const override {
    constexpr size_t kListed = 20;
    std::vector<std::string> faults;
    for (const auto& [fault, count] : values) {
      if (count != Value(int64_t{0})) faults.push_back(fault);
    }
    const int64_t count = std::ssize(faults);
    if (count == 0) {
      return {.passed = true,
              .value = count,
              .message = Concat("found ", Counted(std::ssize(wanted_), "column"), " as expected")};
    }
    if (faults.size() > kListed) {
      faults.resize(kListed);
      faults.emplace_back("and more");
    }
    return {.value = count, .message = Join(faults, "; ")};
  }

 private:
  static const Expr* Find(Binder& binder, const std::string& name) {
    try {
      return binder.BindColumn(name);
    } catch (const Error&) {
      return nullptr;
    }
  }

  Wanted wanted_;
  OtherColumns others_;
};

CheckPtr Make(const std::string& name, SchemaCheck::Wanted wanted, OtherColumns others,
              CheckOptions options) {
  if (wanted.empty()) TypeError("it needs a column");
  if (!options.by.empty()) TypeError("the columns are the same in every group, so it takes no by");
  std::vector<std::string> key = {others == OtherColumns::kAllowed ? "" : "strict"};
  for (const auto& [column, type] : wanted) key.push_back(Concat(column, " ", type));
  std::ranges::sort(key);
  options.id = IdOf(name, "", key, options);
  return std::make_shared<SchemaCheck>(name, std::move(options), std::move(wanted), others);
}

}  // namespace

CheckPtr HasColumns(const Columns& columns, CheckOptions options) {
  SchemaCheck::Wanted wanted;
  for (const std::string& column : columns) wanted.emplace_back(column, "");
  return Make("has_columns", std::move(wanted), OtherColumns::kAllowed, std::move(options));
}

CheckPtr HasSchema(const std::vector<std::pair<std::string, std::string>>& columns,
                   CheckOptions options, OtherColumns others) {
  SchemaCheck::Wanted wanted;
  for (const auto& [column, type] : columns) wanted.emplace_back(column, Normalised(type));
  return Make("schema", std::move(wanted), others, std::move(options));
}

}  // namespace parshall
