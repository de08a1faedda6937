#include "parshall/expr/binder.h"

#include <algorithm>

#include "parshall/base/error.h"
#include "parshall/base/strings.h"
#include "parshall/expr/cast.h"
#include "parshall/expr/cells/cells.h"
#include "parshall/expr/functions/nested.h"
#include "parshall/expr/params.h"
#include "parshall/expr/parse/double_quotes.h"
#include "parshall/expr/parse/lexer.h"
#include "parshall/expr/registry.h"
#include "parshall/types/extra_columns.h"

namespace parshall {
namespace {

[[noreturn]] void NoSuchName(const std::string& what, std::string_view name, const Schema& schema) {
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

const Expr* AsCondition(ExprPool& pool, const Expr* value) {
  const bool undecided = value->type.is(Kind::kString) && value->provisional;
  if (!value->type.is(Kind::kBoolean) && !value->type.is(Kind::kNull) && !undecided) {
    TypeError("type error: expected a condition, but this is " + value->type.ToString());
  }
  return Cast(pool, value, Kind::kBoolean);
}

}  // namespace

std::vector<std::string> SplitPath(std::string_view path) {
  std::vector<std::string> parts(1);
  bool quoted = false;
  for (size_t i = 0; i < path.size(); ++i) {
    if (quoted && path.substr(i).starts_with("``")) {
      parts.back() += path[i++];
    } else if (path[i] == '`') {
      quoted = !quoted;
    } else if (path[i] == '.' && !quoted) {
      parts.emplace_back();
    } else {
      parts.back() += path[i];
    }
  }
  return parts;
}

/// The binding of one source text.
class Binder::Pass {
 public:
  Pass(Binder& binder, std::string_view source, const Aggregates& aggregates)
      : binder_(binder), pool_(binder.pool_), source_(source), aggregates_(aggregates) {}

  const Expr* Bind(const Syntax& node) {
    if (node.by_name && std::ranges::count(aggregates_.names, node.name) > 0) {
      return Aggregate(node);
    }
    if (node.form == Syntax::kCall) CheckScalarCall(node);
    Exprs args;
    for (const Syntax& arg : node.args) args.push_back(Bind(arg));
    return At(node, [&] { return Combine(node, args); });
  }

  const Expr* Condition(const Syntax& node) {
    const Expr* value = Bind(node);
    return At(node, [&] { return AsCondition(pool_, value); });
  }

 private:
  template <class Make>
  const Expr* At(const Syntax& node, Make make) {
    constexpr size_t kLongest = 200;
    const std::string_view text = source_.substr(node.begin, node.end - node.begin);
    pool_.set_text(text.size() > kLongest ? Quoted(text) : std::string(text));
    try {
      return make();
    } catch (const Error& error) {
      ErrorAt(source_, node.at, error.what());
    }
  }

  void CheckScalarCall(const Syntax& node) const {
    if (!FunctionRegistry::Builtins().Has(node.name)) {
      std::vector<std::string> known = FunctionRegistry::Builtins().names();
      known.insert(known.begin(), aggregates_.names.begin(), aggregates_.names.end());
      ErrorAt(source_, node.at,
              Concat("there is no function ", Quoted(node.name), Suggestion(node.name, known)));
    }
    if (node.distinct || node.filter) {
      ErrorAt(source_, node.at, "DISTINCT and FILTER belong to aggregates");
    }
    for (const Syntax& arg : node.args) {
      if (!arg.label.empty()) ErrorAt(source_, arg.begin, node.name + " takes no named arguments");
    }
  }

  const Expr* Combine(const Syntax& node, const Exprs& args) {
    switch (node.form) {
      case Syntax::kLiteral:
        RefuseQuotedColumn(node, binder_.schema_);
        return pool_.Literal(node.value, node.type);
      case Syntax::kColumn: {
        const Expr* column = binder_.ColumnNamed(node.name);
        if (aggregates_.bind && !inside_aggregate_) {
          TypeError(Concat("a metric is one value for all rows, so ", QuoteName(node.name),
                           " must stand in an aggregate such as max(...)"));
        }
        return column;
      }
      case Syntax::kInput:
        return binder_.BindColumn(static_cast<int>(std::get<int64_t>(node.value)));
      case Syntax::kParameter:
        return binder_.Parameter(node.name);
      case Syntax::kField:
        return binder_.FieldNamed(args[0], node.name);
      case Syntax::kCast:
        return (node.name == "cast" ? Cast : TryCast)(pool_, args[0], node.type);
      case Syntax::kCall:
        return Apply(pool_, node.name, args);
      default:
        TypeError("* stands only in count(*)");
    }
  }

  const Expr* Aggregate(const Syntax& node) {
    if (!aggregates_.bind || inside_aggregate_) {
      ErrorAt(source_, node.at,
              inside_aggregate_ ? "an aggregate cannot stand inside another"
                                : "this is judged row by row, so it cannot hold an aggregate");
    }
    if (node.distinct && node.name != "count") {
      ErrorAt(source_, node.at, "in a check, DISTINCT stands only in count");
    }
    if (node.args.empty()) ErrorAt(source_, node.at, "an aggregate needs an argument");
    inside_aggregate_ = true;
    const size_t start = node.at + (source_[node.at] == '`' ? 1 : 0);
    AggregateUse use{.name = node.name,
                     .written = std::string(source_.substr(start, node.name.size())),
                     .distinct = node.distinct};
    if (node.name != "count" || node.args[0].form != Syntax::kStar) {
      for (const Syntax& arg : node.args) {
        use.args.push_back(Bind(arg));
        use.labels.push_back(arg.label);
      }
    }
    if (node.filter) use.filter = Condition(*node.filter);
    inside_aggregate_ = false;
    return At(node, [&] { return aggregates_.bind(use); });
  }

  Binder& binder_;
  ExprPool& pool_;
  std::string_view source_;
  const Aggregates& aggregates_;
  bool inside_aggregate_ = false;
};

const Expr* Binder::Bind(std::string_view source, const Aggregates& aggregates) {
  return Bind(ParseExpression(source), source, aggregates);
}

const Expr* Binder::BindCondition(std::string_view source, const Aggregates& aggregates) {
  return BindCondition(ParseExpression(source), source, aggregates);
}

const Expr* Binder::Bind(const Syntax& syntax, std::string_view source,
                         const Aggregates& aggregates) {
  return Pass(*this, source, aggregates).Bind(syntax);
}

const Expr* Binder::BindCondition(const Syntax& syntax, std::string_view source,
                                  const Aggregates& aggregates) {
  return Pass(*this, source, aggregates).Condition(syntax);
}

const Expr* Binder::BindColumn(const std::string& name) {
  const std::vector<std::string> path = SplitPath(name);
  if (FindField(schema_, name) || !FindField(schema_, path[0])) return ColumnNamed(name);
  const Expr* value = ColumnNamed(path[0]);
  for (size_t i = 1; i < path.size(); ++i) value = FieldNamed(value, path[i]);
  return value;
}

const Expr* Binder::BindColumn(int index) {
  const Field& field = schema_[index];
  pool_.set_text(QuoteName(field.name));
  const Expr* values = Usable(pool_.Input(index, field.type), field.type);
  if (!IsCells(values)) return values;
  return ParseColumn(pool_, Written(values), field.type, WrittenColumn(schema_, index), widenings_);
}

const Expr* Binder::Parameter(const std::string& name) {
  if (params_ == nullptr) TypeError("parameters stand only in a suite");
  const Constant constant = ConstantOf(ParamNamed(*params_, name));
  return pool_.Literal(constant.value, constant.type);
}

const Expr* Binder::ColumnNamed(const std::string& name) {
  const std::optional<int> index = FindField(schema_, name);
  if (index) return BindColumn(*index);
  NoteMissingColumn();
  NoSuchName("there is no column", name, schema_);
}

const Expr* Binder::FieldNamed(const Expr* parent, const std::string& name) {
  if (!parent->type.is(Kind::kStruct)) {
    TypeError(Concat("type error: ", parent->text, " is ", parent->type.ToString(),
                     ", not a struct, so it has no field ", Quoted(name)));
  }
  const Schema& fields = *parent->type.fields;
  const std::optional<int> index = FindField(fields, name);
  if (!index) NoSuchName(parent->text + " has no field", name, fields);
  const Field& field = fields[*index];
  pool_.set_text(Concat(parent->text, ".", QuoteName(field.name)));
  if (IsCells(parent)) {
    if (field.type.is_unusable()) TypeError(field.type.problem->message);
    return ParseCells(pool_, JsonMember(pool_, parent, field.name), field.type, widenings_);
  }
  return Usable(StructField(pool_, parent, *index), field.type);
}

const Expr* Binder::Usable(const Expr* stored, const Type& type) {
  if (type.is_unusable()) TypeError(type.problem->message);
  if (type.is_opaque() && !type.is_guessed()) return stored;
  const Expr* values = pool_.Add(
      {.op = Op::kDecode, .type = type.is_guessed() ? Kind::kString : type, .args = {stored}});
  return type.is_guessed() ? ParseCells(pool_, values, type, widenings_) : values;
}

}  // namespace parshall
