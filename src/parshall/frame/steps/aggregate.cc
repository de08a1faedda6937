#include "parshall/base/strings.h"
#include "parshall/frame/action.h"
#include "parshall/frame/aggregation.h"

namespace parshall {
namespace {

using ExchangePtr = std::shared_ptr<Exchange>;

/// A grouping, and where its buffers go.
struct Route {
  const Grouping* grouping;
  ExchangePtr exchange;
};

/// One thread's tables in the PARTIAL stage.
class PartialTables {
 public:
  PartialTables(const Aggregation& aggregation, const std::vector<Route>& routes, int64_t budget,
                int64_t writer)
      : routes_(routes), budget_(budget), writer_(writer), evaluator_(aggregation.pool()) {
    for (const Route& route : routes) tables_.push_back(aggregation.TableFor(*route.grouping));
  }

  void Reduce(const FrameBatch& batch) {
    int64_t bytes = 0;
    for (size_t i = 0; i < routes_.size(); ++i) {
      routes_[i].grouping->Reduce(batch, evaluator_, tables_[i]);
      bytes += tables_[i].Bytes();
    }
    if (bytes > budget_) Flush();
  }

  void Flush() {
    for (size_t i = 0; i < routes_.size(); ++i) tables_[i].Flush(*routes_[i].exchange, writer_);
  }

 private:
  const std::vector<Route>& routes_;
  int64_t budget_;
  int64_t writer_;
  Evaluator evaluator_;
  std::vector<GroupTable> tables_;
};

/// With retries, an attempt has tables of its own, and takes back what it sent if it fails.
class AttemptSink final : public BatchSink {
 public:
  AttemptSink(const Aggregation& aggregation, const std::vector<Route>& routes, int64_t budget)
      : aggregation_(aggregation), routes_(routes), budget_(budget) {
    static std::atomic<int64_t> last_writer = 0;
    writer_ = ++last_writer;
  }
  ~AttemptSink() override {
    if (committed_) return;
    for (const Route& route : routes_) route.exchange->Discard(writer_);
  }

  void Consume(FrameBatch batch, int /*worker*/) override {
    if (!tables_) tables_.emplace(aggregation_, routes_, budget_, writer_);
    tables_->Reduce(batch);
  }
  void End(int /*worker*/) override {
    if (tables_) tables_->Flush();
  }
  void Commit() override { committed_ = true; }

 private:
  const Aggregation& aggregation_;
  const std::vector<Route>& routes_;
  int64_t budget_;
  int64_t writer_;
  std::optional<PartialTables> tables_;
  bool committed_ = false;
};

/// Without retries any failure ends the action, so a worker keeps its tables from one partition to
/// the next, and sends far fewer buffers.
void RunPartial(Action& action, const Stage& input, const Aggregation& aggregation,
                const std::vector<Route>& routes) {
  const int64_t budget = action.budget().each_table;
  if (action.retries()) {
    return action.Drain(
        input, [&](int64_t) { return std::make_unique<AttemptSink>(aggregation, routes, budget); });
  }
  // Where they could only take turns, the workers share one set, which has fewer buffers to merge.
  std::vector<std::optional<PartialTables>> tables(
      aggregation.is_serial() ? 1 : action.options().threads);
  std::vector<std::mutex> turns(tables.size());
  action.DrainInto(input, [&](const FrameBatch& batch, int worker) {
    const size_t set = worker % tables.size();
    const std::scoped_lock turn(turns[set]);
    CallingThread::Checkpoint();
    if (!tables[set]) tables[set].emplace(aggregation, routes, budget, 0);
    try {
      tables[set]->Reduce(batch);
    } catch (...) {
      tables[set].reset();  // It may be half changed, and the next worker may come before the stop.
      throw;
    }
  });
  action.ForEach(std::ssize(tables), [&](int64_t worker) {
    if (tables[worker]) tables[worker]->Flush();
    tables[worker].reset();
  });
}

/// One attempt at a partition of the FINAL stage.
class FinalTables {
 public:
  /// With `distinct`, it gives that grouping's different keys.
  FinalTables(const Aggregation& aggregation, const Grouping* distinct, const ExchangePtr& exchange,
              int64_t partition)
      : aggregation_(aggregation), distinct_(distinct), ranges_(exchange, partition, kGrowth) {}

  std::optional<FrameBatch> Next(int64_t enough) {
    constexpr int64_t kMostRows = 1 << 16;
    if ((!table_ || next_ == table_->groups()) && !MergeRange()) return std::nullopt;
    const int64_t count = std::min({enough, kMostRows, table_->groups() - next_});
    const int64_t first = std::exchange(next_, next_ + count);
    if (distinct_ == nullptr) return aggregation_.Finish(*table_, first, count);
    return FrameBatch{.rows = count,
                      .columns = distinct_->codec.Unpack(table_->Keys(first, count))};
  }

 private:
  /// A table of Python objects is about this many times its buffers as Arrow data.
  static constexpr int64_t kGrowth = 8;

  bool MergeRange() {
    const bool owes_row = !table_ && distinct_ == nullptr && aggregation_.main().keys.empty();
    const std::optional<Exchange::KeyRange> range = ranges_.Next();
    if (!range && !owes_row) return false;
    table_.reset();
    table_.emplace(distinct_ != nullptr ? aggregation_.TableFor(*distinct_)
                                        : aggregation_.FinalTable());
    next_ = 0;
    if (owes_row) table_->AddOnlyGroup();
    if (!range) return true;
    table_->Reserve(range->rows() / 2);
    for (size_t i = 0; i < range->batches(); ++i) table_->Merge(*range->Read(i));
    return true;
  }

  const Aggregation& aggregation_;
  const Grouping* distinct_;
  Exchange::Cursor ranges_;
  std::optional<GroupTable> table_;
  int64_t next_ = 0;
};

class Aggregate final : public Step {
 public:
  explicit Aggregate(std::shared_ptr<const Aggregation> aggregation)
      : aggregation_(std::move(aggregation)) {}

  std::vector<std::string> Describe() const override {
    const std::string& keys = aggregation_->keys_text();
    const std::string what = Concat(aggregation_->CallsText(), keys.empty() ? "" : " by ", keys);
    std::vector<std::string> lines = {
        "Aggregate FINAL: merge and finish " + what,
        keys.empty() ? "Exchange of buffers" : "Exchange of buffers, by the hash of " + keys,
        "Aggregate PARTIAL: reduce " + what};
    if (const auto count = std::ssize(aggregation_->distincts())) {
      lines.back() += Concat(", after ", Counted(count, "exchange"), " of DISTINCT values");
    }
    return lines;
  }
  Wanted Needs(const Wanted& /*wanted*/) const override { return aggregation_->Inputs(); }

  Stage Start(Action& action, Stage input, const Wanted& /*wanted*/) const override {
    const auto& distincts = aggregation_->distincts();
    MemoryBudget budget = action.budget();
    budget.waiting /= 1 + std::ssize(distincts);
    std::vector<Route> routes;
    const auto add_route = [&](const Grouping& grouping) {
      routes.push_back(
          {&grouping, std::make_shared<Exchange>(grouping.codec.packed_type(), budget)});
    };
    add_route(aggregation_->main());
    for (const auto& distinct : distincts) add_route(distinct.values);
    RunPartial(action, input, *aggregation_, routes);
    input = {};
    for (size_t i = 0; i < distincts.size(); ++i) {
      RunPartial(action,
                 Final(&distincts[i].values, std::exchange(routes[i + 1].exchange, nullptr)),
                 *aggregation_, {{&distincts[i].folds, routes[0].exchange}});
    }
    return Final(nullptr, routes[0].exchange);
  }

 private:
  Stage Final(const Grouping* distinct, const ExchangePtr& exchange) const {
    return {exchange->partitions(), [this, distinct, exchange](int64_t partition) -> Pull {
              return [tables = std::make_shared<FinalTables>(*aggregation_, distinct, exchange,
                                                             partition)](int64_t enough) {
                return tables->Next(enough);
              };
            }};
  }

  std::shared_ptr<const Aggregation> aggregation_;
};

}  // namespace

StepPtr AggregateStep(std::shared_ptr<const Aggregation> aggregation) {
  return std::make_shared<Aggregate>(std::move(aggregation));
}

}  // namespace parshall
