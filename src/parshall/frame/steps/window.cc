#include <arrow/array/data.h>
#include <arrow/type.h>

#include "parshall/base/calendar.h"
#include "parshall/base/calling_thread.h"
#include "parshall/base/error.h"
#include "parshall/base/strings.h"
#include "parshall/frame/frame_rows.h"
#include "parshall/frame/steps/steps.h"
#include "parshall/types/to_arrow.h"

namespace parshall {
namespace {

class Windows final : public Step {
 public:
  Windows(Bound time, WindowShape shape) : time_(std::move(time)), shape_(shape) {}

  std::vector<std::string> Describe() const override { return {"Expand " + time_.text}; }
  Wanted Needs(const Wanted& wanted) const override {
    Wanted inputs = wanted;
    inputs.erase(static_cast<int>(time_.width));
    AddInputs(time_.exprs, time_.width, &inputs);
    return inputs;
  }

  /// A batch comes once for each of the overlapping windows, so that it never grows.
  Stage Start(Action& /*action*/, Stage input, const Wanted& wanted) const override {
    const int64_t overlap = (shape_.duration - 1) / shape_.slide + 1;
    Wanted kept = wanted;
    kept.insert(static_cast<int>(time_.width));
    input.shareable &= overlap == 1;
    input.open = [this, kept, overlap, open = input.open](int64_t partition) -> Pull {
      return [this, kept, overlap, pull = open(partition), held = FrameBatch(),
              left = int64_t{0}](int64_t) mutable -> std::optional<FrameBatch> {
        while (true) {
          CallingThread::Checkpoint();
          std::optional<FrameBatch> batch = left > 0 ? held : pull(kAnyRows);
          if (!batch) return batch;
          if (overlap > 1 && left == 0) std::tie(held, left) = std::pair(*batch, overlap);
          const Bits inside = AddWindow(*batch, overlap > 1 ? --left : 0);
          if (inside.Any()) return FilterBatch(*batch, inside, kept);
        }
      };
    };
    return input;
  }

 private:
  /// Adds the window `back` slides before each row's latest, and gives the rows that lie in theirs.
  Bits AddWindow(FrameBatch& batch, int64_t back) const {
    const Expr* time = time_.exprs[0];
    Evaluator evaluator(*time_.pool);
    const FrameRows rows(evaluator, batch);
    rows.Values({time});
    const Vector& times = evaluator.Flat(time);
    Bits inside = times.valid;
    Vector starts(Bits(batch.rows, true));
    Vector ends = starts;
    auto* start = starts.Allocate<int64_t>();
    auto* end = ends.Allocate<int64_t>();
    const int64_t phase = FloorMod(shape_.offset, shape_.slide);
    for (int64_t row = 0; row < batch.rows; ++row) {
      const int64_t at = times.valid[row] ? times.at<int64_t>(row) : 0;
      const int64_t past = FloorMod(at, shape_.slide) - phase;
      const int64_t age = past + (past < 0 ? shape_.slide : 0) + back * shape_.slide;
      if (age >= shape_.duration) inside.Clear(row);
      if (__builtin_sub_overflow(at, age, &start[row]) ||
          __builtin_add_overflow(start[row], shape_.duration, &end[row])) {
        throw Error(ErrorKind::kData,
                    Concat(rows.Place(row), ": its window is beyond any timestamp"));
      }
    }
    batch.columns.push_back(
        arrow::ArrayData::Make(WindowType(time->type), batch.rows, {nullptr},
                               {ToArrow(starts, time->type), ToArrow(ends, time->type)}, 0));
    return inside;
  }

  Bound time_;
  WindowShape shape_;
};

}  // namespace

ArrowTypePtr WindowType(const Type& time) {
  return arrow::struct_(
      {arrow::field("start", TypeToArrow(time)), arrow::field("end", TypeToArrow(time))});
}

StepPtr WindowStep(Bound time, WindowShape shape) {
  return std::make_shared<Windows>(std::move(time), shape);
}

}  // namespace parshall
