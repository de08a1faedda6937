#include <set>

#include "parshall/base/strings.h"
#include "parshall/check/plan/prepared_run.h"
#include "parshall/expr/parse/lexer.h"
#include "parshall/run/remainder.h"
#include "parshall/source/element_field.h"
#include "parshall/types/arrow_types.h"
#include "parshall/types/extra_columns.h"

namespace parshall {
namespace {

std::string Section(const std::string& title, const std::vector<std::string>& lines) {
  return lines.empty() ? "" : Concat("\n", title, "\n  ", Join(lines, "\n  "), "\n");
}

std::string DescribeType(const Type& type) {
  if (!type.is_guessed()) return type.ToString();
  return type.is(Kind::kNull) ? "text, empty in the first rows"
                              : "text, read as " + Described(type);
}

/// A column that is read both respelled and as written is named once.
std::vector<int> InSchema(std::vector<int> columns, const Schema& schema) {
  std::erase_if(columns, [&](int column) { return column != SchemaColumn(schema, column); });
  return columns;
}

void AddFieldsOf(const Need& need, const std::string& prefix, std::set<std::string>* paths) {
  for (const auto& [name, field] : need.fields) {
    const std::string path = name == kElementField
                                 ? prefix + name
                                 : Concat(prefix, prefix.empty() ? "" : ".", QuoteName(name));
    if (field.use != Use::kNulls) {
      paths->insert(path);
    } else {
      AddFieldsOf(field, path, paths);
    }
  }
}

/// What is asked of one column, over all partitions.
struct ColumnReads {
  int64_t partitions = 0;
  bool is_whole = false;
  std::set<std::string> fields;

  std::string Describe(int64_t of) const {
    if (partitions == 0) return "answered by the footer";
    std::string how = partitions < of ? "read in " + Counted(partitions, "partition") : "read";
    if (is_whole) return how;
    const std::vector<std::string> names(fields.begin(), fields.end());
    return Concat(how, ", for ", names.empty() ? "nulls" : Join(names, ", "), " alone");
  }
};

/// The columns that the plan uses, and in how many partitions each has to be decoded.
std::vector<std::string> ColumnLines(const ScanPlan& plan, const Source& source) {
  std::map<int, ColumnReads> decoded;
  for (size_t measure = 0; measure < plan.measures().size(); ++measure) {
    for (const int column : InSchema(plan.ColumnsOf(measure), source.schema())) decoded[column];
  }
  Partial unused(plan);
  for (int64_t partition = 0; partition < source.partitions(); ++partition) {
    const Projection wanted = ReduceFooter(plan, source, partition, &unused).projection;
    for (size_t i = 0; i < wanted.columns.size(); ++i) {
      const auto reads = decoded.find(wanted.columns[i]);
      if (reads == decoded.end()) continue;
      ++reads->second.partitions;
      reads->second.is_whole |= wanted.needs[i].use != Use::kNulls;
      AddFieldsOf(wanted.needs[i], "", &reads->second.fields);
    }
  }
  std::vector<std::string> lines;
  for (const auto& [column, reads] : decoded) {
    const Field& field = source.schema()[column];
    lines.push_back(Concat(QuoteName(field.name), " (", DescribeType(field.type),
                           "): ", reads.Describe(source.partitions())));
  }
  return lines;
}

std::string DescribeMeasure(const Measure& measure, const Schema& schema,
                            const std::vector<int>& columns) {
  std::vector<std::string> names;
  names.reserve(columns.size());
  for (const int column : InSchema(columns, schema))
    names.push_back(QuoteName(schema[column].name));
  return Concat(measure.name, " over ", names.empty() ? "the rows" : Join(names, ", "),
                measure.filter != nullptr ? " (filtered)" : "");
}

}  // namespace

Explanation Explain(const Suite& suite, const Data& data, const RunOptions& options) {
  const PreparedRun run(suite, data, options);
  const ScanPlan& plan = run.planner.scan();
  const Source& source = *run.source;

  std::map<size_t, std::vector<std::string>> users;
  std::vector<std::string> errors;
  for (const auto& [index, planned] : run.scanned) {
    const std::string& id = suite.entries()[index].id;
    const Variant& variant = planned.variants[0];
    if (variant.problem) {
      errors.push_back(Concat(id, ": ", variant.problem->message));
      continue;
    }
    for (const size_t measure : std::set(variant.measures.begin(), variant.measures.end())) {
      users[measure].push_back(id);
    }
  }
  std::vector<std::string> measures;
  measures.reserve(users.size());
  for (const auto& [index, ids] : users) {
    measures.push_back(
        Concat(DescribeMeasure(plan.measures()[index], source.schema(), plan.ColumnsOf(index)),
               ", for ", Join(ids, ", ")));
  }
  std::vector<std::string> classic;
  classic.reserve(run.classic.size());
  for (const size_t index : run.classic) classic.push_back(suite.entries()[index].id);

  const std::vector<std::string> columns = ColumnLines(plan, source);
  return {
      .text = Concat(
          "Data: ", source.Describe(), ", in ", Counted(source.partitions(), "partition"), "\n",
          Section("Notes", source.notes()),
          Section(Concat("Columns: ", std::to_string(columns.size()), " of ",
                         std::to_string(source.schema().size())),
                  columns),
          Section(Concat("One scan computes ", Counted(std::ssize(measures), "measure")), measures),
          Section("Then, each reading the data itself", classic), Section("Errors", errors)),
      .has_errors = !errors.empty()};
}

}  // namespace parshall
