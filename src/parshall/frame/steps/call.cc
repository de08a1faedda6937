#include <arrow/array/data.h>

#include "parshall/base/calling_thread.h"
#include "parshall/base/strings.h"
#include "parshall/base/user_code.h"
#include "parshall/frame/frame_rows.h"
#include "parshall/frame/steps/steps.h"
#include "parshall/frame/user_results.h"
#include "parshall/types/to_arrow.h"

namespace parshall {
namespace {

class Call final : public Step {
 public:
  Call(Bound args, const Udf& udf, const std::string& name, std::vector<std::string> labels)
      : args_(std::move(args)),
        udf_(udf.parts()),
        place_("in the UDF " + name),
        labels_(std::move(labels)) {}

  std::vector<std::string> Describe() const override { return {"Call " + args_.text}; }
  std::optional<internal::Tallies> Accumulators() const override { return udf_->find_tallies(); }
  Wanted Needs(const Wanted& wanted) const override {
    Wanted inputs = wanted;
    inputs.erase(static_cast<int>(args_.width));
    AddInputs(args_.exprs, args_.width, &inputs);
    return inputs;
  }
  Stage Start(Action& /*action*/, Stage input, const Wanted& /*wanted*/) const override {
    input.shareable = false;
    return input.Map([this](FrameBatch& batch) { batch.columns.push_back(Compute(batch)); });
  }

 private:
  ArrayPtr Compute(const FrameBatch& batch) const {
    Evaluator evaluator(*args_.pool);
    const FrameRows rows(evaluator, batch);
    Arrays args;
    for (const Expr* arg : args_.exprs) {
      const ArrayPtr values = rows.Array(arg);
      args.push_back(udf_->parameters ? Conform(values, (*udf_->parameters)[args.size()]) : values);
    }
    CallingThread::Checkpoint();
    return InUserCode(place_, [&] {
      const ArrayPtr result = udf_->call(args, labels_, batch.rows);
      if (result->length != batch.rows) {
        throw Error(ErrorKind::kData, Concat("it gave ", Counted(result->length, "value"), " for ",
                                             Counted(batch.rows, "row")));
      }
      return FitArray(result, udf_->result, "the result");
    });
  }

  Bound args_;
  std::shared_ptr<const internal::UserFunction> udf_;
  std::string place_;
  std::vector<std::string> labels_;
};

}  // namespace

StepPtr CallStep(Bound args, const Udf& udf, const std::string& name,
                 std::vector<std::string> labels) {
  return std::make_shared<Call>(std::move(args), udf, name, std::move(labels));
}

}  // namespace parshall
