#include "parshall/check/order/statistics.h"

#include <algorithm>

#include "parshall/aggregate/order_key.h"
#include "parshall/check/order/sort_key.h"
#include "parshall/check/order/sorted_measure.h"

namespace parshall {
namespace {

/// Empty for a group without a value. A group's values all meet in one place, so only one of the
/// parts that are added has any.
struct RankedValues {
  std::vector<double> percentiles;
  /// As SortKey::bytes has it.
  std::string mode;

  RankedValues& operator+=(const RankedValues& other) {
    if (!other.percentiles.empty() || !other.mode.empty()) *this = other;
    return *this;
  }
  void Fields(auto visit) {
    visit("percentiles", percentiles);
    visit("mode", mode);
  }
};

class PercentileReader final : public FindingReader<SortRow<int64_t, 1>, RankedValues> {
 public:
  PercentileReader(const KeySpec& spec, const std::vector<double>& shares,
                   Findings<RankedValues>* found)
      : FindingReader(spec, found), shares_(shares) {}

  void Begin(int64_t key, int64_t rows, int64_t /*null_rows*/) override {
    key_ = key;
    rows_ = rows;
    taken_ = 0;
    ranks_.clear();
    for (const double share : shares_) {
      for (const int64_t rank : PercentilePlace(share, rows).ranks()) ranks_.push_back(rank);
    }
    values_.resize(ranks_.size());
  }

  NeededRanks needed() const override {
    return [this](int64_t first, int64_t end) {
      return std::ranges::any_of(ranks_, [=](int64_t rank) { return rank >= first && rank < end; });
    };
  }

  void Take(std::span<const SortRow<int64_t, 1>> rows) override {
    for (size_t i = 0; i < ranks_.size(); ++i) {
      const int64_t at = ranks_[i] - taken_;
      if (at >= 0 && at < std::ssize(rows)) values_[i] = FromOrderKey(rows[at][0]);
    }
    taken_ += std::ssize(rows);
  }

  void End() override {
    for (size_t i = 0; rows_ > 0 && i < shares_.size(); ++i) {
      TotalsOf(key_).percentiles.push_back(
          PercentilePlace(shares_[i], rows_).Between(values_[2 * i], values_[2 * i + 1]));
    }
  }

 private:
  const std::vector<double>& shares_;
  int64_t key_ = 0;
  int64_t rows_ = 0;
  int64_t taken_ = 0;
  /// Two for each share.
  std::vector<int64_t> ranks_;
  std::vector<double> values_;
};

template <class Field>
class ModeReader final : public FindingReader<SortRow<Field, 1>, RankedValues> {
 public:
  using FindingReader<SortRow<Field, 1>, RankedValues>::FindingReader;

  void Begin(int64_t key, int64_t /*rows*/, int64_t /*null_rows*/) override {
    key_ = key;
    run_ = 0;
    longest_ = 0;
  }

  void Take(std::span<const SortRow<Field, 1>> rows) override {
    for (const auto& [value] : rows) {
      if (value != last_) {
        EndRun();
        last_ = value;
      }
      ++run_;
    }
  }

  void End() override { EndRun(); }

 private:
  void EndRun() {
    if (run_ > longest_) this->TotalsOf(key_).mode = FieldBytes(last_);
    longest_ = std::max(longest_, std::exchange(run_, 0));
  }

  int64_t key_ = 0;
  Owned<Field> last_{};
  int64_t run_ = 0;
  int64_t longest_ = 0;
};

struct Ranking final : Sorting<RankedValues> {
  using Sorting::Sorting;

  /// Empty for a mode.
  std::vector<double> shares;

  void Read(const std::shared_ptr<const Exchange>& rows, int64_t partition,
            Findings<RankedValues>* found) const override {
    if (shares.empty()) return ReadWith<ModeReader>(rows, partition, found);
    PercentileReader reader(spec, shares, found);
    ReadSorted(rows, partition, reader);
  }
};

}  // namespace

AggregateCall BindHeld(const OrderStatistic& statistic, const Expr* filter, const CheckScope& scope,
                       Planner& planner) {
  using Held = SortedBuffers<RankedValues>;
  const SortKey key(scope.binder.pool(), {statistic.value});
  const auto fresh = std::make_shared<Ranking>(
      KeySpec{.key = scope.by, .by = scope.by, .where = filter},
      Exprs{key.word() != nullptr ? key.word() : key.bytes()}, planner.Memory());
  fresh->counts_nulls = false;
  const size_t index = planner.Add(Held::Over(fresh, statistic.share ? "percentiles" : "mode"));
  const Measure& measure = planner.scan().measures()[index];
  // The plan may have had the measure already, and then its buffers do not know `fresh`.
  std::vector<double>& shares =
      dynamic_cast<Ranking&>(dynamic_cast<Held&>(*measure.aggregator()).sorting()).shares;
  const size_t at = std::ranges::find(shares, statistic.share) - shares.begin();
  if (statistic.share && at == shares.size()) shares.push_back(*statistic.share);
  const auto result = [=](const RankedValues& values) -> Scalar {
    if (!values.mode.empty()) return key.Values(values.mode)[0];
    return at < values.percentiles.size() ? statistic.Result(values.percentiles[at]) : Scalar();
  };
  return {.measure = measure,
          .type = statistic.type,
          .finish = [=, type = statistic.type](Buffers& buffer, int64_t first, int64_t count) {
            return ScalarsToArrow(type, count, [&](int64_t row) {
              return result(Held::TotalsOf(buffer, first + row));
            });
          }};
}

}  // namespace parshall
