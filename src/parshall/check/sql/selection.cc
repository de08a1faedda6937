#include "parshall/check/sql/selection.h"

#include <algorithm>
#include <utility>

#include "parshall/aggregate/functions/registry.h"
#include "parshall/expr/registry.h"
#include "parshall/source/opener.h"
#include "parshall/source/source_wrapper.h"
#include "parshall/types/to_arrow.h"

namespace parshall::internal {
namespace {

class SelectionOrigin final : public RowOrigin {
 public:
  SelectionOrigin(const Batch& batch, const std::string& file) : batch_(batch), file_(file) {}

  std::string Place(int64_t row) const override { return batch_.Place(file_, row); }
  std::pair<int64_t, int64_t> Position(int64_t row) const override {
    return {0, batch_.Number(row)};
  }

 private:
  const Batch& batch_;
  const std::string& file_;
};

/// Leaves a batch with only the count and the places of some rows, which errors name.
void KeepPlacesOf(const Bits& rows, Batch& batch) {
  std::vector<int64_t> lines;
  std::vector<int64_t> gaps;
  int64_t kept = 0;
  rows.ForEach([&](int64_t row) {
    if (batch.lines.empty()) {
      gaps.resize(batch.Number(row) - batch.first_row - 1 - kept, kept);
    } else {
      lines.push_back(batch.lines[row]);
    }
    ++kept;
  });
  batch.rows = kept;
  batch.lines = std::move(lines);
  batch.gaps = std::move(gaps);
}

class SourceOfSelectedRows final : public SourceWrapper {
 public:
  SourceOfSelectedRows(std::shared_ptr<const Source> source,
                       std::shared_ptr<const RowSelection> selection)
      : SourceWrapper(std::move(source)), selection_(std::move(selection)) {}

  std::optional<ColumnFacts> Facts(int64_t /*partition*/, int /*column*/) const override {
    return std::nullopt;
  }

  std::unique_ptr<PartitionReader> Open(int64_t partition,
                                        const std::vector<int>& columns) const override {
    return Transformed(OpenInPlace(partition, columns, selection_->columns()),
                       [selection = selection_, columns, file = FileOf(partition)](Batch& batch) {
                         const Bits rows = selection->Select(batch, file);
                         batch = Narrowed(std::move(batch), columns);
                         KeepPlacesOf(rows, batch);
                         for (ArrayPtr& column : batch.columns)
                           column = Filter(ToWorkable(column), rows);
                       });
  }

 private:
  std::shared_ptr<const RowSelection> selection_;
};

}  // namespace

RowSelection::RowSelection(const Schema& schema, const std::vector<std::string>& conditions,
                           const std::map<std::string, Value>& params, Timestamp now,
                           const Widenings& widenings)
    : pool_(now.micros_since_epoch) {
  Binder binder(pool_, schema, widenings);
  binder.WithParams(params);
  for (const std::string& text : conditions) {
    const Expr* next = binder.BindCondition(text, {.names = AggregateNames()});
    condition_ = condition_ == nullptr
                     ? next
                     : Apply(pool_, "if", {condition_, next, pool_.Literal(false, Kind::kBoolean)});
  }
  Walk({condition_}, [&](const Expr* expr) {
    if (expr->input) columns_.push_back(*expr->input);
    return true;
  });
  std::ranges::sort(columns_);
  columns_.erase(std::ranges::unique(columns_).begin(), columns_.end());
}

RowSelection::RowSelection(const Data& data, const std::vector<std::string>& conditions,
                           const std::map<std::string, Value>& params, Timestamp now)
    : RowSelection(data.opener().Open({})->schema(), conditions, params, now) {}

Bits RowSelection::Select(const Batch& batch, const std::string& file) const {
  Evaluator evaluator(pool_);
  evaluator.StartBatch(batch.rows, [&](int column) { return Wrap(batch.columns[column]); });
  const SelectionOrigin origin(batch, file);
  return Rows(evaluator, origin, {}, condition_).selected();
}

ArrayPtr RowSelection::Select(const Arrays& columns, int64_t rows) const {
  Batch batch{.rows = rows, .columns = Arrays(columns_.empty() ? 0 : columns_.back() + 1)};
  for (size_t i = 0; i < columns_.size(); ++i) batch.columns[columns_[i]] = columns.at(i);
  Vector selected(Bits(rows, true));
  selected.truth = Select(batch, "");
  return ToArrow(selected, Kind::kBoolean);
}

std::shared_ptr<const Source> SelectedRows(std::shared_ptr<const Source> source,
                                           std::shared_ptr<const RowSelection> selection) {
  return std::make_shared<SourceOfSelectedRows>(std::move(source), std::move(selection));
}

}  // namespace parshall::internal
