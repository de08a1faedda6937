#include "parshall/check/sql/query.h"

#include <arrow/record_batch.h>
#include <arrow/type.h>

#include <algorithm>
#include <exception>
#include <mutex>
#include <utility>

#include "parshall/base/memory.h"
#include "parshall/base/strings.h"
#include "parshall/check/drift/saved_profile.h"
#include "parshall/check/plan/cell_census.h"
#include "parshall/check/plan/other_side.h"
#include "parshall/check/sql.h"
#include "parshall/check/sql/selection.h"
#include "parshall/check/sql/typed_cells.h"
#include "parshall/expr/nanoseconds.h"
#include "parshall/expr/wrapped_times.h"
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
  if (IsTimeOfDay(type)) {
    // As for a metric, it is the time since midnight.
    const Vector nanos = DecodeNanos(Wrap(result.column_data(0)));
    return nanos.valid[0] ? Value(Duration{nanos.at<int64_t>(0) / 1000}) : Value();
  }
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
  bool met_misfit = false;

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
    for (const auto& entry : settings_.options.profiles) {
      if (!settings_.options.references.contains(entry.first)) names.push_back(entry.first);
    }
    return names;
  }

  std::vector<std::string> ColumnsOf(const std::string& table) override {
    Schema schema = Noting([&] { return SourceOf(table)->schema(); });
    std::erase_if(schema, [](const Field& field) {
      return IsCarriedIndex(field) || field.name == kRaggedColumn;
    });
    return parshall::Names(schema);
  }

  std::vector<std::string> Refused(const std::string& table,
                                   const std::vector<std::string>& names) override {
    return Noting([&] {
      std::vector<std::string> refused;
      for (const int column : Formed(table, names)) {
        if (RefusalOf(table, column)) refused.push_back(SourceOf(table)->schema()[column].name);
      }
      return refused;
    });
  }

  /// Finds all the selected columns that have a cell that does not fit, and starts afresh.
  void RefuseMisfits() {
    for (const auto& [table, columns] : selected_) Vet(table, {columns.begin(), columns.end()});
    events_ = std::make_shared<QueryEvents>();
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
    const RunOptions& options = settings_.options;
    if (!reads_.references_.contains(table) &&
        (options.profiles.contains(table) ||
         (options.references.contains(table) && ReadIfProfile(options.references.at(table))))) {
      TypeError(Concat("the ref ", Quoted(table), " is a profile, which has no rows to query; ",
                       "give the table itself"));
    }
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

  std::shared_ptr<const Source> RowsOf(const std::string& table) {
    return table == kDataTable && !query_.conditions.empty() ? SelectedData() : SourceOf(table);
  }

  ReadColumns ReaderOf(const std::string& table) {
    return [this, table](const Source& source, const std::vector<int>& columns, const auto& visit) {
      if (columns.empty()) return;
      if (table == kDataTable) ++reads_.scans_;
      const auto poll = PollFor(settings_.options);
      for (int64_t partition = 0; partition < source.partitions(); ++partition) {
        const std::unique_ptr<PartitionReader> reader = source.Open(partition, columns);
        while (const std::optional<Batch> batch = reader->Next()) {
          poll();
          visit(*batch);
        }
      }
    };
  }

  /// Looks for cells that do not fit in the rows of this query, once for each column.
  void Vet(const std::string& table, std::vector<int> columns) {
    std::erase_if(columns, [&](int column) { return !vetted_[table].insert(column).second; });
    if (columns.empty()) return;
    misfits_[table].merge(reads_.forms_[table].MisfitsIn(RowsOf(table), columns, ReaderOf(table)));
  }

  /// The numbers of the columns. Afterwards each that is text has a form, or a reason for none.
  std::vector<int> Formed(const std::string& table, const std::vector<std::string>& names) {
    const std::shared_ptr<const Source> source = SourceOf(table);
    const Schema& schema = source->schema();
    const std::set<std::string> wanted(names.begin(), names.end());
    std::vector<int> columns;
    TableForms& forms = reads_.forms_[table];
    std::vector<int> unformed;
    for (int column = 0; column < std::ssize(schema); ++column) {
      if (!wanted.contains(schema[column].name)) continue;
      columns.push_back(column);
      if (schema[column].type.is_guessed() && !forms.Knows(column)) unformed.push_back(column);
    }
    forms.Find(*source, CountsOf(table, schema, unformed), ReaderOf(table));
    std::vector<int> doubtful = columns;
    std::erase_if(doubtful, [&](int column) { return !forms.HasMisfits(column); });
    Vet(table, doubtful);
    return columns;
  }

  std::map<int, CellCounts> CountsOf(const std::string& table, const Schema& schema,
                                     std::vector<int> columns) {
    std::map<int, CellCounts> counts;
    for (const int column : columns) counts[column] = {};
    std::erase_if(columns, [&](int column) {
      const Type& type = schema[column].type;
      return type.is_unusable() || type.is_opaque() || type.stored;
    });
    ScanPlan plan(settings_.now);
    Binder binder(plan.pool(), schema);
    Exprs texts(columns.size());
    std::ranges::transform(columns, texts.begin(),
                           [&](int column) { return Written(binder.BindColumn(column)); });
    const auto& known = CountCells(table, plan, texts);
    for (size_t i = 0; i < columns.size(); ++i)
      counts[columns[i]] = known.at(texts[i]->fingerprint);
    return counts;
  }

  std::exception_ptr RefusalOf(const std::string& table, int column) {
    for (const Refusals* errors :
         {&reads_.forms_[table].formless(), &std::as_const(misfits_[table])}) {
      if (errors->contains(column)) return errors->at(column);
    }
    return nullptr;
  }

  OpenStream StreamsOf(const std::string& table, const std::vector<std::string>& names) {
    const bool is_data = table == kDataTable;
    const std::vector<int> columns = Formed(table, names);
    for (const int column : columns) {
      const std::exception_ptr refusal = RefusalOf(table, column);
      if (!refusal) continue;
      if (is_data) std::rethrow_exception(refusal);
      InOtherSide("table", table, [&] { std::rethrow_exception(refusal); });
    }
    selected_[table].insert(columns.begin(), columns.end());
    const auto stop = [events = events_](int /*column*/, const std::exception_ptr& error) {
      const std::scoped_lock lock(events->mutex);
      events->met_misfit = true;
      std::rethrow_exception(error);
    };
    const auto source = WithTypedCells(RowsOf(table), reads_.forms_[table].Of(columns), stop);
    return [source, columns, is_data, events = events_] {
      const auto on_first_read = [=] {
        const std::scoped_lock lock(events->mutex);
        events->scans += is_data ? 1 : 0;
      };
      const auto on_end = [=](int64_t rows) {
        const std::scoped_lock lock(events->mutex);
        if (is_data) events->rows = rows;
      };
      return StreamOf(source, {},
                      {on_first_read, on_end, std::bind_front(&QueryEvents::Fail, events)},
                      columns);
    };
  }

  QueryReads& reads_;
  const PlanSettings& settings_;
  const SqlQuery& query_;
  std::map<std::string, std::set<int>> selected_;
  std::map<std::string, std::set<int>> vetted_;
  /// For each table, by column. They hold for this query's rows alone.
  std::map<std::string, Refusals> misfits_;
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
  BatchPtr result;
  const auto run = [&] {
    QueryEvents& events = tables.events();
    try {
      result = options.sql->Run(query, tables);
    } catch (const std::exception&) {
      events.Fail(std::current_exception());
    }
    const std::scoped_lock lock(events.mutex);
    scans_ += events.scans;
    return events.met_misfit;
  };
  if (run()) {
    // The engine may have selected that column only for a *, and have no use for it.
    tables.RefuseMisfits();
    run();
  }
  QueryEvents& events = tables.events();
  const std::scoped_lock lock(events.mutex);
  if (events.failure) std::rethrow_exception(events.failure);
  if (!rows_ && check.where().empty()) rows_ = events.rows;
  return OnlyValueOf(*result);
}

}  // namespace parshall
