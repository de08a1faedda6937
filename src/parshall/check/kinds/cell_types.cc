#include "parshall/check/kinds/cell_types.h"

#include <algorithm>
#include <set>
#include <vector>

#include "parshall/base/strings.h"
#include "parshall/check/kinds/column_tests.h"
#include "parshall/expr/nested/json_cells.h"
#include "parshall/expr/nested/paths.h"
#include "parshall/expr/parse/types.h"
#include "parshall/expr/registry.h"
#include "parshall/types/arrow_types.h"

namespace parshall {
namespace {

/// Whether a text file's cells can be read as a type, which is not a nested one.
const Expr* CellsFit(ExprPool& pool, const Expr* cells, const std::string& type) {
  const auto matches = [&](const char* pattern) {
    return Apply(pool, "rlike",
                 {Written(cells), pool.Literal(std::string(pattern), Kind::kString)});
  };
  if (type == "uuid") return matches(R"(^[0-9a-fA-F]{8}(-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}\z)");
  if (BroaderName(type).empty()) {
    return ReadsAs(pool, cells, ParseType(type == "decimal" ? "double" : type), "");
  }
  const Expr* zoned = matches(":[0-9.]+ *[-+A-Za-z]");
  return Apply(pool, "and",
               {ReadsAs(pool, cells, Kind::kTimestamp, ""),
                type == "timestamp_ltz" ? zoned : Apply(pool, "not", {zoned})});
}

bool IsFlat(const std::string& type) {
  return TypeNamed(type.substr(0, type.find('('))) || !BroaderName(type).empty();
}

/// What stands between the outermost brackets of a nested type, split at its commas.
std::vector<std::string> PartsOfType(std::string_view type) {
  std::vector<std::string> parts(1);
  int depth = 0;
  for (const char c : type.substr(type.find('<') + 1)) {
    depth += static_cast<int>(c == '<' || c == '(') - static_cast<int>(c == '>' || c == ')');
    if (depth == 0 && c == ',') {
      parts.emplace_back();
    } else if (depth >= 0) {
      parts.back() += c;
    }
  }
  return parts;
}

/// Gathers a test for each part of a nested type.
class CellsOfType {
 public:
  explicit CellsOfType(Binder& binder) : binder_(binder), pool_(binder.pool()) {}

  /// Gives why the first rows rule the type out, or nothing.
  std::string Add(const std::string& path, const std::string& type) {
    const Expr* cells = BindPath(binder_, path);
    const std::string outer = type.substr(0, type.find('<'));
    const std::vector<std::string> parts =
        outer == type ? std::vector<std::string>() : PartsOfType(type);
    if (!cells->type.is_opaque() && IsFlat(type)) {
      tests_.push_back({cells, CellsFit(pool_, cells, type)});
      return {};
    }
    if (outer == "array" && parts.size() <= 1 &&
        (cells->type.is(Kind::kArray) || IsUnseen(cells))) {
      // This has a fault for a cell that is no array.
      tests_.push_back({BindPath(binder_, path + "[]"), pool_.Literal(true, Kind::kBoolean)});
      return parts.empty() ? "" : Add(path + "[]", parts[0]);
    }
    if (cells->type.is(Kind::kStruct) && outer == "map" && parts.size() == 2) {
      const std::string why = Add(path + "[].key", parts[0]);
      return why.empty() ? Add(path + "[].value", parts[1]) : why;
    }
    if (cells->type.is(Kind::kStruct) && (type == "struct" || type == "map")) return {};
    if (IsUnseen(cells) && (outer == "struct" || outer == "map")) {
      tests_.push_back({cells, Apply(pool_, "isnull", {cells})});
      return {};
    }
    if (outer == "struct" && cells->type.is(Kind::kStruct) && HasFields(cells->type, parts)) {
      std::string why;
      for (size_t i = 0; why.empty() && i < parts.size(); ++i) {
        const size_t colon = parts[i].find(':');
        why = Add(Concat(path, ".", QuoteName(NameOfField(cells->type, parts[i]))),
                  parts[i].substr(colon + 1));
      }
      return why;
    }
    if (outer == "struct" && cells->type.is(Kind::kStruct)) {
      const auto lacked = std::ranges::find_if(
          parts, [&](const std::string& part) { return NameOfField(cells->type, part).empty(); });
      return Concat(Quoted(path), " is not ", type, ", as it has ",
                    lacked != parts.end()
                        ? "no field " + Quoted(lacked->substr(0, lacked->find(':')))
                        : Counted(std::ssize(*cells->type.fields), "field"));
    }
    return Concat(Quoted(path), " is ", FullName(cells->type), ", not ", type);
  }

  /// True in the rows that have a cell of another type.
  const Expr* Unfit() const {
    const auto kernel = [](const Inputs& in) {
      return Booleans(Bits(in[0]->size(), true), in[0]->False() | in[0]->Faulted());
    };
    return pool_.Call("unfit", Kind::kBoolean,
                      {VerdictOfElements(pool_, tests_, /*fail_nulls=*/false)}, kernel,
                      Calling::kLazy);
  }
  bool has_tests() const { return !tests_.empty(); }

 private:
  /// Empty if there is none. A wanted type has lost its case and its blanks.
  static std::string NameOfField(const Type& type, const std::string& wanted) {
    for (const Field& field : *type.fields) {
      std::string name = Lower(field.name);
      std::erase(name, ' ');
      if (wanted.starts_with(name + ":")) return field.name;
    }
    return {};
  }

  /// The members of JSON objects have no order.
  static bool HasFields(const Type& type, const std::vector<std::string>& wanted) {
    std::set<std::string> found;
    for (const std::string& field : wanted) found.insert(NameOfField(type, field));
    return !found.contains("") && found.size() == type.fields->size();
  }

  Binder& binder_;
  ExprPool& pool_;
  std::vector<PathTest> tests_;
};

}  // namespace

std::string BroaderName(std::string_view name) {
  if (name == "timestamp_ntz" || name == "timestamp_ltz") return "timestamp";
  return name == "uuid" ? "string" : "";
}

CellTypeTest TestCellTypes(Binder& binder, const std::string& path, const std::string& type) {
  ExprPool& pool = binder.pool();
  const Expr* column = BindPath(binder, path);
  if (!column->type.is_opaque() && IsFlat(type) && VariablesOf(column).empty())
    return {.unfit = Apply(pool, "not", {CellsFit(pool, column, type)})};
  CellsOfType cells(binder);
  const std::string mismatch =
      cells.Add(FindField(binder.schema(), path) ? QuoteName(path) : path, type);
  return {mismatch, mismatch.empty() && cells.has_tests() ? cells.Unfit() : nullptr};
}

}  // namespace parshall
