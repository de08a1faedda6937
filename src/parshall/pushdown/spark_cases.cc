// No case can raise an error. Spark's optimiser drops and reorders work, and ANSI mode decides what
// is an error at all, so Spark could pass a check that the library ends with an overflow.

#include "parshall/pushdown/spark_cases.h"

#include <initializer_list>
#include <vector>

#include "parshall/base/strings.h"

namespace parshall {

const std::set<std::string>& SparkCases() {
  static const std::set<std::string> kCases = [] {
    using Words = std::vector<std::string>;
    std::set<std::string> cases;
    const auto allow = [&](const Words& operations, std::initializer_list<Words> groups) {
      for (const std::string& operation : operations) {
        for (const Words& types : groups) {
          for (const std::string& type : types) cases.insert(Concat(operation, ": ", type));
        }
      }
    };
    const Words integers = {"tinyint", "smallint", "int", "bigint"};
    const Words fractions = {"decimal", "float", "double"};
    const Words times = {"date", "timestamp"};
    const Words text = {"string"};
    const Words truth = {"boolean"};
    const Words others = {"void",  "binary", "interval day to second", "struct",
                          "array", "map",    "an unsupported type"};

    allow({"isnotnull", "count"}, {integers, fractions, times, text, truth, others});
    allow({"literal", "decode", "compare", "case", "coalesce", "min and max"},
          {integers, fractions, times, text, truth});
    allow({"decode without a zone"}, {Words(1, "timestamp")});
    allow({"field", "is_struct_empty"}, {Words(1, "struct")});
    allow({"not", "and", "or", "count_if", "row verdicts"}, {truth});
    allow({"range"}, {integers, fractions, times});
    allow({"in"}, {integers, fractions, times, text});
    allow({"length", "rlike"}, {text});
    allow({"as count"}, {times});
    allow({"sum, mean and variance"}, {integers, fractions});

    allow({"+", "-", "*"}, {Words{"decimal", "double"}});
    allow({"/", "%"}, {Words(1, "double")});
    allow({"%"}, {integers});
    allow({"abs"}, {Words{"float", "double"}});

    allow({"cast to smallint"}, {Words(1, "tinyint")});
    allow({"cast to int"}, {Words{"tinyint", "smallint"}});
    allow({"cast to bigint"}, {Words{"tinyint", "smallint", "int"}});
    allow({"cast to decimal"}, {integers, Words(1, "decimal")});
    allow({"cast to float"}, {integers, Words(1, "double")});
    allow({"cast to double"}, {integers, Words{"decimal", "float"}});
    allow({"cast to date"}, {Words(1, "timestamp")});
    allow({"cast to timestamp"}, {Words(1, "date")});
    return cases;
  }();
  return kCases;
}

std::string SparkCaseType(const Type& type) {
  return type.is(Kind::kDecimal) ? "decimal" : Type(type.kind).ToString();
}

}  // namespace parshall
