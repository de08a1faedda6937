// A user's aggregator, which sees Arrow arrays, as one of the engine's.

#include "parshall/aggregate/user/user_aggregate.h"

#include <arrow/array/array_base.h>
#include <arrow/array/concatenate.h>
#include <arrow/array/util.h>
#include <arrow/util/byte_size.h>

#include <algorithm>

#include "parshall/aggregate/functions/registry.h"
#include "parshall/aggregate/group/order.h"
#include "parshall/base/arrow_status.h"
#include "parshall/base/running_task.h"
#include "parshall/base/strings.h"
#include "parshall/base/user_code.h"
#include "parshall/expr/array_of.h"
#include "parshall/expr/cast.h"
#include "parshall/expr/registry.h"
#include "parshall/types/arrow_vector.h"
#include "parshall/types/to_arrow.h"

namespace parshall {
namespace {

struct UserCall {
  std::shared_ptr<const internal::UserAggregator> aggregator;
  std::string name;
  std::vector<std::string> labels;
  std::vector<ArrowTypePtr> types;
};

class Adapter final : public Buffers {
 public:
  explicit Adapter(std::shared_ptr<const UserCall> call)
      : call_(std::move(call)),
        partial_("in the PARTIAL stage of the aggregator " + call_->name),
        final_("in the FINAL stage of the aggregator " + call_->name),
        buffers_(Guarded(partial_, [&] { return call_->aggregator->make(call_->labels); })),
        waiting_(call_->types.size()) {}

  void Resize(int64_t groups) override {
    groups_ = groups;
    buffers_->Resize(groups);
  }

  void Reduce(Rows& rows, GroupIds groups) override {
    rows.Present();
    const Bits& selected = rows.selected();
    if (!selected.Any()) return;
    Arrays args;
    for (const Expr* arg : rows.args()) {
      const ArrayPtr values = Conform(ArrayOf(rows.evaluator(), arg), call_->types[args.size()]);
      args.push_back(Filter(values, selected));
    }
    if (groups.empty() || !selected.All()) {
      chosen_.clear();
      selected.ForEach([&](int64_t row) { chosen_.push_back(groups.empty() ? 0 : groups[row]); });
      groups = chosen_;
    }
    if (call_->aggregator->takes_runs) return Gather(args, groups);
    Guarded(partial_, [&] { buffers_->Reduce(args, groups); });
  }

  ArrayPtr Save(int64_t first, int64_t count) override {
    ReduceWaiting();
    return Guarded(partial_, [&] { return buffers_->Save(first, count); });
  }

  void Merge(const ArrayPtr& saved, GroupIds groups) override {
    Guarded(final_, [&] { buffers_->Merge(saved, groups); });
  }

  ArrayPtr Finish(int64_t first, int64_t count) {
    ReduceWaiting();
    return Guarded(final_, [&] { return buffers_->Finish(first, count); });
  }

  int64_t Bytes() override {
    return Guarded(partial_, [&] { return buffers_->Bytes(); });
  }

 private:
  /// Merges happen any number of times, so an aggregator must not add to accumulators.
  template <class Call>
  static std::invoke_result_t<Call> Guarded(const std::string& place, Call call) {
    const internal::TaskScope scope(std::max<int64_t>(internal::running_task.partition, 0),
                                    nullptr);
    return InUserCode(place, call);
  }

  /// One call for each group is worth making only with some hundreds of rows.
  void Gather(const Arrays& args, GroupIds groups) {
    constexpr int64_t kRowsPerGroup = 4096;
    constexpr int64_t kMostBytes = 24 << 20;
    for (size_t i = 0; i < args.size(); ++i) {
      waiting_[i].push_back(arrow::MakeArray(args[i]));
      waiting_bytes_ += arrow::util::ReferencedBufferSize(*args[i]).ValueOr(kMostBytes);
    }
    waiting_groups_.insert(waiting_groups_.end(), groups.begin(), groups.end());
    waiting_bytes_ += static_cast<int64_t>(groups.size_bytes());
    if (std::ssize(waiting_groups_) >= groups_ * kRowsPerGroup || waiting_bytes_ >= kMostBytes) {
      ReduceWaiting();
    }
  }

  void ReduceWaiting() {
    if (waiting_groups_.empty()) return;
    const GroupOrder order(waiting_groups_, groups_);
    Arrays args;
    for (arrow::ArrayVector& parts : waiting_) {
      const ArrayPtr all =
          (parts.size() == 1 ? parts[0] : Unwrap(arrow::Concatenate(parts)))->data();
      parts.clear();
      args.push_back(order.groups.size() == 1 ? all : Take(all, order.rows));
    }
    waiting_groups_.clear();
    waiting_bytes_ = 0;
    Guarded(partial_, [&] { buffers_->ReduceRuns(args, order.groups, order.ends); });
  }

  std::shared_ptr<const UserCall> call_;
  std::string partial_;
  std::string final_;
  std::unique_ptr<internal::UserBuffers> buffers_;
  int64_t groups_ = 0;
  std::vector<uint32_t> chosen_;

  std::vector<arrow::ArrayVector> waiting_;
  std::vector<uint32_t> waiting_groups_;
  int64_t waiting_bytes_ = 0;
};

AggregateCall BindUserAggregate(ExprPool& pool, const AggregateUse& use, const Udaf& udaf) {
  const auto& parameters = udaf.parts()->parameters;
  const Exprs args = FitArguments(pool, use, parameters);
  const auto call = std::make_shared<UserCall>(
      UserCall{.aggregator = udaf.parts(), .name = ShownName(use.written), .labels = use.labels});
  for (const Expr* arg : args) call->types.push_back(WithoutDictionaries(ArrowTypeOf(arg)));
  if (parameters) call->types = *parameters;
  const Type type = TypeFromArrow(*udaf.parts()->result);
  return {.measure = {.name = Concat("user ", use.name, "(", Join(use.labels, ", "), ")"),
                      .aggregator = [call] { return std::make_unique<Adapter>(call); },
                      .args = args,
                      .filter = use.filter},
          .type = type,
          .finish = [](Buffers& buffers, int64_t first, int64_t count) {
            return static_cast<Adapter&>(buffers).Finish(first, count);
          }};
}

}  // namespace

std::vector<std::string> AggregateNames(const Udafs& udafs) {
  std::vector<std::string> names = AggregateNames();
  for (const auto& entry : udafs) names.push_back(entry.first);
  return names;
}

AggregateCall BindAggregate(ExprPool& pool, const AggregateUse& use, const Udafs& udafs,
                            bool grouped) {
  const auto udaf = udafs.find(use.name);
  if (udaf != udafs.end()) return BindUserAggregate(pool, use, udaf->second);
  if (!Join(use.labels, "").empty()) TypeError(use.name + " takes no named arguments");
  return BindAggregate(pool, use.name, use.args, use.filter, grouped);
}

Exprs FitArguments(ExprPool& pool, const AggregateUse& use,
                   const std::optional<std::vector<ArrowTypePtr>>& parameters) {
  Exprs args = use.args;
  if (!parameters) return args;
  const auto count = static_cast<int>(parameters->size());
  CheckArity(use.name, args.size(), count, count);
  if (!Join(use.labels, "").empty()) TypeError(use.name + " takes no named arguments");
  for (int i = 0; i < count; ++i) {
    const Type wanted = TypeFromArrow(*(*parameters)[i]);
    const Type& given = args[i]->type;
    if ((wanted.is_integer() && given.is_number() && !given.is_integer()) ||
        (wanted.is(Kind::kDate) && given.is(Kind::kTimestamp))) {
      TypeError(Concat("type error: ", use.name, " takes ", wanted.ToString(), ", but ",
                       args[i]->text, " is ", given.ToString(), "; CAST it if it may be cut"));
    }
    args[i] = Coerce(pool, args[i], wanted);
  }
  return args;
}

std::string ShownName(const std::string& name) { return name.substr(0, name.rfind('#')); }

}  // namespace parshall
