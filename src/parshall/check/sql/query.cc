#include "parshall/check/sql/query.h"

#include <arrow/record_batch.h>
#include <arrow/type.h>

#include <algorithm>
#include <exception>
#include <mutex>

#include "parshall/base/memory.h"
#include "parshall/base/strings.h"
#include "parshall/check/plan/cell_census.h"
#include "parshall/check/sql.h"
#include "parshall/check/sql/selection.h"
#include "parshall/run/scan.h"
#include "parshall/run/scheduler.h"
#include "parshall/source/pandas_index.h"
#include "parshall/source/source_stream.h"
#include "parshall/types/arrow_types.h"
#include "parshall/types/extra_columns.h"

namespace parshall {
namespace {

constexpr const char* kDataTable = "data";

Value OnlyValueOf(const arrow::RecordBatch& result) {
  const std::string demand = "the query must give one row of one column, and it gave ";
  if (result.num_columns() != 1) TypeError(demand + Counted(result.num_columns(), "column"));
  if (result.num_rows() != 1)
    TypeError(demand + (result.num_rows() == 0 ? "no row" : "more than one row"));
  const Type type = TypeFromArrow(*result.schema()->field(0)->type());
  if (type.is_opaque())
    TypeError("a check judges plain values, and the query gave " + FullName(type));
  Value value = ToValue(ScalarAt(*DecodeFlat(result.column_data(0), type), type, 0), type);
  // One engine's sum of integers is a decimal, where another's is an integer.
  if (const auto* decimal = std::get_if<Decimal>(&value)) {
    if (const std::optional<int64_t> integer = ParseInteger(decimal->text)) return *integer;
  }
  return value;
}

}  // namespace

SqlTables::~SqlTables() = default;
SqlEngine::~SqlEngine() = default;

/// What the streams of one query have met. The engine reads them on threads of its own.
struct QueryEvents {
  std::mutex mutex;
  int64_t scans = 0;
  std::optional<int64_t> rows;
  /// The first. An engine passes on only its message, without the form of it that has no cell.
  std::exception_ptr failure;

  void Fail(std::exception_ptr error) {
    const std::scoped_lock lock(mutex);
    if (!failure) failure = std::move(error);
  }
};

class QueryReads::Tables final : public SqlTables {
 public:
  Tables(QueryReads& reads, const SqlQuery& query)
      : reads_(reads), settings_(reads.run_.planner.settings()), query_(query) {}

  QueryEvents& events() const { return *events_; }

  std::vector<std::string> Names() const override {
    std::vector<std::string> names = {kDataTable};
    for (const auto& entry : settings_.options.references) names.push_back(entry.first);
    return names;
  }

  std::vector<std::string> ColumnsOf(const std::string& table) override {
    Schema schema = Noting([&] { return SourceOf(table)->schema(); });
    std::erase_if(schema, [](const Field& field) {
      return IsCarriedIndex(field) || field.name == kRaggedColumn;
    });
    return parshall::Names(schema);
  }

  OpenStream Select(const std::string& table, const std::vector<std::string>& names) override {
    return Noting([&] { return StreamsOf(table, names); });
  }

 private:
  template <class Work>
  std::invoke_result_t<Work> Noting(Work work) {
    try {
      return work();
    } catch (...) {
      events_->Fail(std::current_exception());
      throw;
    }
  }

  std::shared_ptr<const Source> SourceOf(const std::string& table) {
    if (table == kDataTable) return reads_.run_.source;
    std::shared_ptr<const Source> source = settings_.open_reference(table, /*all_fields=*/true);
    reads_.references_.insert(table);
    return source;
  }

  /// Counts, in one scan, the cells of those of the text columns that have not been counted.
  const std::map<uint64_t, CellCounts>& CountCells(const std::string& table, ScanPlan& plan,
                                                   const Exprs& texts) {
    std::map<uint64_t, CellCounts>& known = reads_.cells_[table];
    for (const Expr* text : texts) {
      if (!known.contains(text->fingerprint)) plan.Add(MeasureCells(text));
    }
    if (plan.measures().empty()) return known;
    const auto poll = PollFor(settings_.options);
    const Partial totals =
        Scan(plan, *SourceOf(table),
             {.threads = query_.threads, .on_progress = [&](const Progress&) { poll(); }});
    if (table == kDataTable) ++reads_.scans_;
    for (size_t i = 0; i < plan.measures().size(); ++i)
      known[plan.measures()[i].args[0]->fingerprint] = CellsOf(totals.BufferOf(i));
    return known;
  }

  /// The data's rows that the conditions select, with the types that their text turns out to have.
  std::shared_ptr<const Source> SelectedData() {
    const std::shared_ptr<const Source>& source = reads_.run_.source;
    ScanPlan plan(settings_.now);
    Binder binder(plan.pool(), source->schema());
    binder.WithParams(query_.params);
    Exprs undecided;
    for (const std::string& condition : query_.conditions) {
      Walk({binder.BindCondition(condition)}, [&](const Expr* expr) {
        if (expr->provisional) undecided.push_back(expr);
        return true;
      });
    }
    Exprs texts(undecided.size());
    std::ranges::transform(undecided, texts.begin(), Written);
    const auto& cells = CountCells(kDataTable, plan, texts);
    Widenings widenings;
    for (const Expr* column : undecided) {
      const uint64_t text = Written(column)->fingerprint;
      widenings[text] = cells.at(text).Widen(column->type);
    }
    return internal::SelectedRows(
        source, std::make_shared<const internal::RowSelection>(
                    source->schema(), query_.conditions, query_.params, query_.now, widenings));
  }

  OpenStream StreamsOf(const std::string& table, const std::vector<std::string>& names) {
    const bool is_data = table == kDataTable;
    const auto source = is_data && !query_.conditions.empty() ? SelectedData() : SourceOf(table);
    const Schema& schema = source->schema();
    const std::set<std::string> wanted(names.begin(), names.end());
    ScanPlan plan(settings_.now);
    Binder binder(plan.pool(), schema);
    std::vector<int> columns;
    std::vector<int> guessed;
    Exprs texts;
    for (int column = 0; column < std::ssize(schema); ++column) {
      if (!wanted.contains(schema[column].name)) continue;
      columns.push_back(column);
      const Expr* values = binder.BindColumn(column);
      if (!schema[column].type.is_guessed()) continue;
      if (!values->type.is(Kind::kString)) RequireValues(values);
      guessed.push_back(column);
      texts.push_back(Written(values));
    }
    const auto& cells = CountCells(table, plan, texts);
    std::vector<Type> types(schema.size());
    for (size_t i = 0; i < guessed.size(); ++i)
      types[guessed[i]] = cells.at(texts[i]->fingerprint).Fitting();
    return [source, types, columns, is_data, events = events_] {
      const auto on_first_read = [=] {
        const std::scoped_lock lock(events->mutex);
        events->scans += is_data ? 1 : 0;
      };
      const auto on_end = [=](int64_t rows) {
        const std::scoped_lock lock(events->mutex);
        if (is_data) events->rows = rows;
      };
      return StreamOf(source, types,
                      {on_first_read, on_end, std::bind_front(&QueryEvents::Fail, events)},
                      columns);
    };
  }

  QueryReads& reads_;
  const PlanSettings& settings_;
  const SqlQuery& query_;
  std::shared_ptr<QueryEvents> events_ = std::make_shared<QueryEvents>();
};

void QueryReads::KnowCells(const Expr* text, const CellCounts& cells) {
  cells_[kDataTable][text->fingerprint] = cells;
}

Value QueryReads::ValueOf(const QueryCheck& check) {
  const RunOptions& options = run_.planner.settings().options;
  if (!options.sql) TypeError("the run has no SQL engine; give one as RunOptions::sql");
  if (options.references.contains(kDataTable))
    TypeError("a query calls the checked table data, so give the ref of that name another");
  SqlQuery query{
      .text = check.query(),
      .params = run_.suite.params(),
      .now = {run_.now},
      .threads = ThreadsFor(options.threads),
      .memory_limit = options.memory_limit > 0 ? options.memory_limit : DefaultMemoryLimit(),
      .spill_directory = options.spill_directory};
  for (const std::string& condition : {run_.suite.where(), check.where()}) {
    if (!condition.empty()) query.conditions.push_back(condition);
  }
  Tables tables(*this, query);
  QueryEvents& events = tables.events();
  BatchPtr result;
  try {
    result = options.sql->Run(query, tables);
  } catch (const std::exception&) {
    events.Fail(std::current_exception());
  }
  const std::scoped_lock lock(events.mutex);
  scans_ += events.scans;
  if (events.failure) std::rethrow_exception(events.failure);
  if (!rows_ && check.where().empty()) rows_ = events.rows;
  return OnlyValueOf(*result);
}

}  // namespace parshall
