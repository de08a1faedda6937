#include <arrow/record_batch.h>
#include <arrow/type.h>

#include <thread>

#include "parshall/base/calling_thread.h"
#include "parshall/base/user_code.h"
#include "parshall/frame/steps/steps.h"
#include "parshall/frame/user_results.h"

namespace parshall {
namespace {

using SchemaPtr = std::shared_ptr<arrow::Schema>;

/// What a function over a partition reads from. The function may keep it, or swallow its errors.
class PartitionInput {
 public:
  PartitionInput(Pull pull, SchemaPtr schema)
      : pull_(std::move(pull)), schema_(std::move(schema)) {}

  BatchPtr Next() {
    if (std::this_thread::get_id() != thread_ || closed_) {
      throw Error(ErrorKind::kSuite,
                  "a partition can be read only by its function, on that thread");
    }
    ThrowFailure();
    try {
      const std::optional<FrameBatch> batch = pull_ ? pull_(kAnyRows) : std::nullopt;
      if (batch) return ToRecordBatch(*batch, schema_);
    } catch (...) {
      failure_ = std::current_exception();
      throw;
    }
    pull_ = nullptr;
    return nullptr;
  }

  void ThrowFailure() const {
    if (failure_) std::rethrow_exception(failure_);
  }
  void Close() {
    closed_ = true;
    pull_ = nullptr;
    failure_ = nullptr;
  }

 private:
  Pull pull_;
  SchemaPtr schema_;
  std::thread::id thread_ = std::this_thread::get_id();
  std::exception_ptr failure_;
  bool closed_ = false;
};

class Map final : public Step {
 public:
  Map(PartitionFunction function, const arrow::FieldVector& input, arrow::FieldVector output)
      : function_(std::move(function)),
        place_("in the partition function " + function_.name),
        input_(arrow::schema(input)),
        output_(std::move(output)) {}

  std::vector<std::string> Describe() const override { return {"MapPartitions " + function_.name}; }
  std::optional<internal::Tallies> Accumulators() const override {
    return function_.find_tallies();
  }
  Wanted Needs(const Wanted& /*wanted*/) const override { return AllOf(input_->num_fields()); }
  Stage Start(Action& /*action*/, Stage input, const Wanted& /*wanted*/) const override {
    return {input.partitions, [this, input](int64_t partition) -> Pull {
              return [run = std::make_shared<Run>(*this, input.open(partition))](int64_t) {
                return run->Next();
              };
            }};
  }

 private:
  class Run {
   public:
    Run(const Map& step, Pull pull)
        : step_(step), input_(std::make_shared<PartitionInput>(std::move(pull), step.input_)) {}
    ~Run() {
      output_ = nullptr;
      input_->Close();
    }
    Run(const Run&) = delete;
    Run& operator=(const Run&) = delete;

    std::optional<FrameBatch> Next() {
      std::optional<FrameBatch> batch;
      try {
        batch = InUserCode(step_.place_, [&] { return Advance(); });
      } catch (...) {
        input_->ThrowFailure();
        throw;
      }
      input_->ThrowFailure();
      return batch;
    }

   private:
    std::optional<FrameBatch> Advance() {
      if (!output_) output_ = step_.function_.call([input = input_] { return input->Next(); });
      while (const BatchPtr given = output_()) {
        CallingThread::Checkpoint();
        if (std::optional<FrameBatch> batch = FitBatch(*given, step_.output_)) return batch;
      }
      return std::nullopt;
    }

    const Map& step_;
    std::shared_ptr<PartitionInput> input_;
    NextBatch output_;
  };

  PartitionFunction function_;
  std::string place_;
  SchemaPtr input_;
  arrow::FieldVector output_;
};

}  // namespace

StepPtr MapStep(PartitionFunction function, const arrow::FieldVector& input,
                const arrow::FieldVector& output) {
  return std::make_shared<Map>(std::move(function), input, output);
}

}  // namespace parshall
