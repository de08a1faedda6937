// The steps that read, compute and drop rows, with no code of a user's.

#include <arrow/array/data.h>
#include <arrow/type.h>

#include "parshall/base/calendar.h"
#include "parshall/base/calling_thread.h"
#include "parshall/base/error.h"
#include "parshall/base/strings.h"
#include "parshall/expr/arrow_vector.h"
#include "parshall/expr/to_arrow.h"
#include "parshall/frame/chunk_rows.h"
#include "parshall/frame/steps.h"

namespace parshall {
namespace {

class Scan final : public Step {
 public:
  explicit Scan(std::shared_ptr<const Source> source) : source_(std::move(source)) {}

  std::vector<std::string> Describe() const override {
    std::string line =
        Concat("Scan ", source_->Describe(), ", in ", Counted(source_->partitions(), "partition"));
    for (const std::string& note : source_->notes()) line += "; " + note;
    return {line};
  }
  Wanted Needs(const Wanted& /*wanted*/) const override { return {}; }

  Stage Start(Action& /*action*/, Stage /*input*/, const Wanted& wanted) const override {
    const auto open =
        [this, columns = std::vector(wanted.begin(), wanted.end())](int64_t partition) -> Pull {
      const std::shared_ptr<PartitionReader> reader = source_->Open(partition, columns);
      // Only a limit leaves a rest, and under one there is a single thread.
      return [this, columns, partition, reader,
              rest = std::optional<Chunk>()](int64_t enough) mutable {
        std::optional<Chunk> chunk =
            rest ? std::exchange(rest, {}) : Read(*reader, partition, columns);
        if (!chunk || chunk->rows <= enough) return chunk;
        rest = SliceChunk(*chunk, enough, chunk->rows - enough);
        return std::optional(SliceChunk(*chunk, 0, enough));
      };
    };
    return {source_->partitions(), open, /*shareable=*/true};
  }

 private:
  std::optional<Chunk> Read(PartitionReader& reader, int64_t partition,
                            const std::vector<int>& columns) const {
    std::optional<Batch> batch;
    do {
      CallingThread::Checkpoint();
      batch = reader.Next();
    } while (batch && batch->rows == 0);
    if (!batch) return std::nullopt;
    Chunk chunk{.rows = batch->rows, .columns = Arrays(source_->schema().size())};
    for (size_t i = 0; i < columns.size(); ++i)
      chunk.columns[columns[i]] = std::move(batch->columns[i]);
    chunk.place = [this, partition, rows = std::make_shared<const Batch>(std::move(*batch))](
                      int64_t row) { return rows->Place(source_->FileOf(partition), row); };
    return chunk;
  }

  std::shared_ptr<const Source> source_;
};

class Projection final : public Step {
 public:
  explicit Projection(Bound columns) : columns_(std::move(columns)) {}

  std::vector<std::string> Describe() const override { return {"Project " + columns_.text}; }
  Wanted Needs(const Wanted& wanted) const override {
    Exprs used;
    for (const int column : wanted) used.push_back(columns_.exprs[column]);
    Wanted inputs;
    AddInputs(used, columns_.width, &inputs);
    return inputs;
  }
  Stage Start(Action& /*action*/, Stage input, const Wanted& wanted) const override {
    return input.Map([this, wanted](Chunk& chunk) { chunk = Project(columns_, chunk, wanted); });
  }

 private:
  Bound columns_;
};

class Selection final : public Step {
 public:
  explicit Selection(Bound condition) : condition_(std::move(condition)) {}

  std::vector<std::string> Describe() const override { return {"Filter " + condition_.text}; }
  Wanted Needs(const Wanted& wanted) const override {
    Wanted inputs = wanted;
    AddInputs(condition_.exprs, condition_.width, &inputs);
    return inputs;
  }
  Stage Start(Action& /*action*/, Stage input, const Wanted& wanted) const override {
    input.open = [this, wanted, open = input.open](int64_t partition) -> Pull {
      return [this, wanted, pull = open(partition)](int64_t) -> std::optional<Chunk> {
        while (const std::optional<Chunk> chunk = pull(kAnyRows)) {
          Evaluator evaluator(*condition_.pool);
          const Bits kept = ChunkRows(evaluator, *chunk).Where(condition_.exprs[0]);
          if (kept.Any()) return FilterChunk(*chunk, kept, wanted);
        }
        return std::nullopt;
      };
    };
    return input;
  }

 private:
  Bound condition_;
};

/// Reads the partitions in turn on one thread, so that the same rows are computed in every run.
class Limit final : public Step {
 public:
  explicit Limit(int64_t rows) : rows_(rows) {}

  std::vector<std::string> Describe() const override { return {"Limit " + Grouped(rows_)}; }
  Wanted Needs(const Wanted& wanted) const override { return wanted; }
  Stage Start(Action& /*action*/, Stage input, const Wanted& /*wanted*/) const override {
    return {1, [this, input](int64_t) -> Pull {
              return [cursor = std::make_shared<Cursor>(input, rows_)](int64_t enough) {
                return cursor->Next(enough);
              };
            }};
  }

 private:
  class Cursor {
   public:
    Cursor(Stage input, int64_t rows) : input_(std::move(input)), left_(rows) {}

    std::optional<Chunk> Next(int64_t enough) {
      while (left_ > 0 && partition_ < input_.partitions) {
        const internal::TaskScope scope(partition_, internal::running_task.deltas);
        if (!pull_) pull_ = input_.open(partition_);
        std::optional<Chunk> chunk = pull_(std::min(enough, left_));
        if (chunk && chunk->rows > left_) chunk = SliceChunk(*chunk, 0, left_);
        if (chunk) left_ -= chunk->rows;
        if (!chunk || left_ == 0) pull_ = nullptr;
        if (chunk) return chunk;
        ++partition_;
      }
      return std::nullopt;
    }

   private:
    Stage input_;
    int64_t left_;
    int64_t partition_ = 0;
    Pull pull_;
  };

  int64_t rows_;
};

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

  /// A chunk comes once for each of the overlapping windows, so that it never grows.
  Stage Start(Action& /*action*/, Stage input, const Wanted& wanted) const override {
    const int64_t overlap = (shape_.duration - 1) / shape_.slide + 1;
    Wanted kept = wanted;
    kept.insert(static_cast<int>(time_.width));
    input.shareable &= overlap == 1;
    input.open = [this, kept, overlap, open = input.open](int64_t partition) -> Pull {
      return [this, kept, overlap, pull = open(partition), held = Chunk(),
              left = int64_t{0}](int64_t) mutable -> std::optional<Chunk> {
        while (true) {
          CallingThread::Checkpoint();
          std::optional<Chunk> chunk = left > 0 ? held : pull(kAnyRows);
          if (!chunk) return chunk;
          if (overlap > 1 && left == 0) std::tie(held, left) = std::pair(*chunk, overlap);
          const Bits inside = AddWindow(*chunk, overlap > 1 ? --left : 0);
          if (inside.Any()) return FilterChunk(*chunk, inside, kept);
        }
      };
    };
    return input;
  }

 private:
  /// Adds the window `back` slides before each row's latest, and gives the rows that lie in theirs.
  Bits AddWindow(Chunk& chunk, int64_t back) const {
    const Expr* time = time_.exprs[0];
    Evaluator evaluator(*time_.pool);
    const ChunkRows rows(evaluator, chunk);
    rows.Values({time});
    const Vector& times = evaluator.Flat(time);
    Bits inside = times.valid;
    Vector starts(Bits(chunk.rows, true));
    Vector ends = starts;
    auto* start = starts.Allocate<int64_t>();
    auto* end = ends.Allocate<int64_t>();
    const int64_t phase = FloorMod(shape_.offset, shape_.slide);
    for (int64_t row = 0; row < chunk.rows; ++row) {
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
    chunk.columns.push_back(
        arrow::ArrayData::Make(WindowType(time->type), chunk.rows, {nullptr},
                               {ToArrow(starts, time->type), ToArrow(ends, time->type)}, 0));
    return inside;
  }

  Bound time_;
  WindowShape shape_;
};

}  // namespace

std::optional<int> PassedColumn(const Expr* expr) {
  return (expr->op == kDecodeOp ? expr->args[0] : expr)->input;
}

Chunk Project(const Bound& columns, const Chunk& chunk, const Wanted& wanted) {
  Evaluator evaluator(*columns.pool);
  const ChunkRows rows(evaluator, chunk);
  Chunk out{.rows = chunk.rows, .columns = Arrays(columns.exprs.size()), .place = chunk.place};
  for (const int column : wanted) {
    const Expr* expr = columns.exprs[column];
    const std::optional<int> passed = PassedColumn(expr);
    out.columns[column] = passed ? chunk.columns[*passed] : rows.Array(expr);
  }
  return out;
}

Plan ScanOf(std::shared_ptr<const Source> source) {
  Plan plan;
  for (const Field& field : source->schema()) {
    const auto column = static_cast<int>(plan.fields.size());
    plan.fields.push_back(arrow::field(field.name, Workable(source->arrow_type(column))));
  }
  plan.steps = {std::make_shared<Scan>(std::move(source))};
  return plan;
}

StepPtr ProjectStep(Bound columns) { return std::make_shared<Projection>(std::move(columns)); }
StepPtr FilterStep(Bound condition) { return std::make_shared<Selection>(std::move(condition)); }
StepPtr LimitStep(int64_t rows) { return std::make_shared<Limit>(rows); }

ArrowTypePtr WindowType(const Type& time) {
  return arrow::struct_(
      {arrow::field("start", TypeToArrow(time)), arrow::field("end", TypeToArrow(time))});
}

StepPtr WindowStep(Bound time, WindowShape shape) {
  return std::make_shared<Windows>(std::move(time), shape);
}

}  // namespace parshall
