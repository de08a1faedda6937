
#include "parshall/base/strings.h"
#include "parshall/check/catalogue.h"
#include "parshall/check/kinds/builtin.h"

namespace parshall {
namespace {

std::string KeyText(const Columns& columns) {
  return columns.size() == 1 ? columns[0] : Concat("(", Join(columns, ", "), ")");
}

CheckPtr Make(const std::string& name, KeyCheck::Rule rule, std::vector<std::string> parameters,
              CheckOptions options) {
  if (rule.columns.size() > 1)
    parameters.insert(parameters.end(), rule.columns.begin(), rule.columns.end());
  options.id = IdOf(name, Join(rule.columns, ","), parameters, options);
  return std::make_shared<KeyCheck>(name, std::move(options), std::move(rule));
}

}  // namespace

std::string KeyCheck::Predicate() const {
  if (rule_.columns.empty()) return "the whole row is unique";
  if (rule_.ref.empty()) return KeyText(rule_.columns) + " is unique";
  return Concat(KeyText(rule_.columns), " is in ", rule_.ref, ".", KeyText(rule_.ref_columns));
}

CheckPtr Unique(Columns columns, CheckOptions options, std::optional<NullKeys> nulls) {
  const bool equal = nulls ? nulls == NullKeys::kEqual : columns.empty() && !options.fail_nulls;
  if (equal && options.fail_nulls) TypeError("null keys are equal or they fail, not both");
  return Make("unique", {.columns = std::move(columns), .nulls_equal = equal},
              equal ? Columns{"nulls=equal"} : Columns(), std::move(options));
}

CheckPtr ForeignKey(Columns columns, const std::string& ref, Columns ref_columns,
                    CheckOptions options) {
  if (columns.empty()) TypeError("it needs a column");
  if (ref.empty()) TypeError("ref is empty");
  if (ref_columns.empty()) ref_columns = columns;
  if (ref_columns.size() != columns.size()) {
    TypeError(Concat("the key has ", Counted(std::ssize(columns), "column"),
                     ", but ref_columns has ", std::to_string(ref_columns.size())));
  }
  std::vector<std::string> parameters = ref_columns;
  parameters.push_back(ref);
  return Make("foreign_key",
              {.columns = std::move(columns), .ref = ref, .ref_columns = std::move(ref_columns)},
              std::move(parameters), std::move(options));
}

}  // namespace parshall
