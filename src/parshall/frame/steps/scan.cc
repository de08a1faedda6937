#include <arrow/type.h>

#include "parshall/base/calling_thread.h"
#include "parshall/base/error.h"
#include "parshall/base/strings.h"
#include "parshall/frame/frame_rows.h"
#include "parshall/frame/steps/steps.h"
#include "parshall/types/to_arrow.h"

namespace parshall {
namespace {

class Scan final : public Step {
 public:
  Scan(std::shared_ptr<const Source> source, std::vector<std::string> paths)
      : source_(std::move(source)), paths_(std::move(paths)) {}

  const std::vector<std::string>& paths() const { return paths_; }

  std::vector<std::string> Describe() const override {
    std::string line =
        Concat("Scan ", source_->Describe(), ", in ", Counted(source_->partitions(), "partition"));
    for (const std::string& note : source_->notes()) line += "; " + note;
    return {line};
  }
  Wanted Needs(const Wanted& /*wanted*/) const override { return {}; }

  Stage Start(Action& /*action*/, Stage /*input*/, const Wanted& wanted) const override {
    for (const int column : wanted) {
      const Type& type = source_->schema()[column].type;
      if (type.is_unusable()) throw Error(ErrorKind::kData, type.problem->message);
    }
    const auto open =
        [this, columns = std::vector(wanted.begin(), wanted.end())](int64_t partition) -> Pull {
      const std::shared_ptr<PartitionReader> reader = source_->Open(partition, columns);
      // Only a limit leaves a rest, and under one there is a single thread.
      return [this, columns, partition, reader,
              rest = std::optional<FrameBatch>()](int64_t enough) mutable {
        std::optional<FrameBatch> batch =
            rest ? std::exchange(rest, {}) : Read(*reader, partition, columns);
        if (!batch || batch->rows <= enough) return batch;
        rest = SliceBatch(*batch, enough, batch->rows - enough);
        return std::optional(SliceBatch(*batch, 0, enough));
      };
    };
    return {source_->partitions(), open, /*shareable=*/true};
  }

 private:
  std::optional<FrameBatch> Read(PartitionReader& reader, int64_t partition,
                                 const std::vector<int>& columns) const {
    std::optional<Batch> read;
    do {
      CallingThread::Checkpoint();
      read = reader.Next();
    } while (read && read->rows == 0);
    if (!read) return std::nullopt;
    FrameBatch batch{.rows = read->rows, .columns = Arrays(source_->schema().size())};
    for (size_t i = 0; i < columns.size(); ++i)
      batch.columns[columns[i]] = std::move(read->columns[i]);
    batch.place = [this, partition, rows = std::make_shared<const Batch>(std::move(*read))](
                      int64_t row) { return rows->Place(source_->FileOf(partition), row); };
    return batch;
  }

  std::shared_ptr<const Source> source_;
  std::vector<std::string> paths_;
};

}  // namespace

std::vector<std::string> PathsRead(const Plan& plan) {
  return dynamic_cast<const Scan&>(*plan.steps.front()).paths();
}

Plan ScanOf(std::shared_ptr<const Source> source, std::vector<std::string> paths) {
  Plan plan;
  for (const Field& field : source->schema()) {
    const auto column = static_cast<int>(plan.fields.size());
    plan.fields.push_back(arrow::field(field.name, Workable(source->arrow_type(column))));
    if (field.type.problem && field.type.problem->spares_text)
      plan.problems[column] = field.type.problem;
  }
  plan.steps = {std::make_shared<Scan>(std::move(source), std::move(paths))};
  return plan;
}

}  // namespace parshall
