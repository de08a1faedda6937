#include <arrow/array/data.h>
#include <arrow/array/util.h>
#include <arrow/record_batch.h>
#include <arrow/type.h>

#include "parshall/aggregate/group/key_codec.h"
#include "parshall/aggregate/group/key_index.h"
#include "parshall/aggregate/group/order.h"
#include "parshall/base/arrow_status.h"
#include "parshall/base/user_code.h"
#include "parshall/frame/action.h"
#include "parshall/frame/frame_rows.h"
#include "parshall/frame/steps/steps.h"
#include "parshall/frame/user_results.h"
#include "parshall/types/arrow_vector.h"
#include "parshall/types/to_arrow.h"

namespace parshall {
namespace {

using SchemaPtr = std::shared_ptr<arrow::Schema>;

class GroupCall final : public Step {
 public:
  GroupCall(Bound keys, const std::vector<std::string>& key_names, GroupFunction function,
            const arrow::FieldVector& input, arrow::FieldVector output)
      : keys_(std::move(keys)),
        codec_(TypesOf(keys_.exprs)),
        function_(std::move(function)),
        place_("in the group function " + function_.name),
        input_(arrow::schema(WithoutDictionaries(arrow::struct_(input))->fields())),
        output_(std::move(output)) {
    arrow::FieldVector fields;
    for (const ArrowTypePtr& type : codec_.arrow_types()) {
      fields.push_back(arrow::field(key_names[fields.size()], type));
    }
    key_schema_ = arrow::schema(fields);
  }

  std::vector<std::string> Describe() const override {
    return {"ApplyToGroups " + function_.name, "Exchange of rows, by the hash of " + keys_.text};
  }
  std::optional<internal::Tallies> Accumulators() const override {
    return function_.find_tallies();
  }
  Wanted Needs(const Wanted& /*wanted*/) const override {
    Wanted inputs = AllOf(input_->num_fields());
    AddInputs(keys_.exprs, keys_.width, &inputs);
    return inputs;
  }

  Stage Start(Action& action, Stage input, const Wanted& /*wanted*/) const override {
    const auto exchange = std::make_shared<Exchange>(codec_.packed_type(), action.budget());
    action.Drain(input, [&](int64_t partition) {
      return std::make_unique<RowSink>(*this, *exchange, partition);
    });
    return {exchange->partitions(), [this, exchange](int64_t partition) -> Pull {
              return [groups = std::make_shared<Groups>(*this, exchange, partition)](int64_t) {
                return groups->Next();
              };
            }};
  }

 private:
  class RowSink final : public BatchSink {
   public:
    RowSink(const GroupCall& step, Exchange& exchange, int64_t partition)
        : step_(step), exchange_(exchange), partition_(partition) {}
    ~RowSink() override {
      if (!committed_) exchange_.Discard(partition_);
    }

    void Consume(FrameBatch batch, int /*worker*/) override {
      const Type& type = step_.codec_.packed_type();
      Evaluator evaluator(*step_.keys_.pool);
      const VectorPtr keys =
          step_.codec_.Pack(FrameRows(evaluator, batch).Values(step_.keys_.exprs), batch.rows);
      const ArrayPtr packed =
          ToArrow(keys->dictionary ? Flatten(keys, type.layout()) : *keys, type);
      exchange_.Add(
          Unwrap(ToRecordBatch(batch, step_.input_)->AddColumn(0, "key", arrow::MakeArray(packed))),
          partition_);
    }
    void Commit() override { committed_ = true; }

   private:
    const GroupCall& step_;
    Exchange& exchange_;
    int64_t partition_;
    bool committed_ = false;
  };

  class Groups {
   public:
    Groups(const GroupCall& step, const std::shared_ptr<Exchange>& exchange, int64_t partition)
        : step_(step), ranges_(exchange, partition, /*growth=*/3) {}

    std::optional<FrameBatch> Next() {
      while ((order_ && next_ < order_->groups.size()) || LoadRange()) {
        CallingThread::Checkpoint();
        const auto group = static_cast<int64_t>(next_++);
        const BatchPtr keys = keys_->Slice(group, 1);
        const BatchPtr rows = rows_->Slice(order_->begin(group), order_->length(group));
        std::optional<FrameBatch> batch = InUserCode(step_.place_, [&] {
          const BatchPtr result = step_.function_.call(keys, rows);
          return result ? FitBatch(*result, step_.output_) : std::nullopt;
        });
        if (batch) return batch;
      }
      return std::nullopt;
    }

   private:
    bool LoadRange() {
      rows_ = nullptr;
      const std::optional<Exchange::KeyRange> range = ranges_.Next();
      if (!range) return false;
      arrow::RecordBatchVector batches;
      for (size_t i = 0; i < range->batches(); ++i) batches.push_back(range->Read(i));
      const BatchPtr all = Unwrap(arrow::ConcatenateRecordBatches(std::exchange(batches, {})));
      const Type& type = step_.codec_.packed_type();
      const std::unique_ptr<KeyIndex> index = KeyIndex::For(type);
      std::vector<uint32_t> ids;
      index->Assign(*DecodeFlat(all->column_data(0), type), &ids);
      order_.emplace(ids, index->size());
      Arrays columns;
      for (int i = 1; i < all->num_columns(); ++i)
        columns.push_back(Take(all->column_data(i), order_->rows));
      rows_ = arrow::RecordBatch::Make(step_.input_, all->num_rows(), std::move(columns));
      keys_ = arrow::RecordBatch::Make(step_.key_schema_, index->size(),
                                       step_.codec_.Unpack(index->Keys(0, index->size())));
      next_ = 0;
      return true;
    }

    const GroupCall& step_;
    Exchange::Cursor ranges_;
    std::optional<GroupOrder> order_;
    BatchPtr keys_;
    BatchPtr rows_;
    size_t next_ = 0;
  };

  Bound keys_;
  KeyCodec codec_;
  SchemaPtr key_schema_;
  GroupFunction function_;
  std::string place_;
  SchemaPtr input_;
  arrow::FieldVector output_;
};

}  // namespace

StepPtr ApplyStep(Bound keys, const std::vector<std::string>& key_names, GroupFunction function,
                  const arrow::FieldVector& input, const arrow::FieldVector& output) {
  return std::make_shared<GroupCall>(std::move(keys), key_names, std::move(function), input,
                                     output);
}

}  // namespace parshall
