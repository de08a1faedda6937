#include "parshall/run/partial.h"

#include <arrow/array/data.h>
#include <arrow/buffer.h>
#include <arrow/record_batch.h>
#include <arrow/util/key_value_metadata.h>

#include "parshall/aggregate/batch_bytes.h"
#include "parshall/aggregate/buffer_bytes.h"
#include "parshall/base/arrow_status.h"
#include "parshall/base/number.h"
#include "parshall/base/strings.h"

namespace parshall {
namespace {

constexpr std::string_view kMagic = "PARSHALL1";
constexpr size_t kHeaderBytes = kMagic.size() + 2 * sizeof(uint64_t);

std::string Header(const ScanPlan& plan, std::string_view body) {
  std::string header(kMagic);
  internal::WriteBytes(plan.fingerprint(), header);
  internal::WriteBytes(StableHash(body), header);
  return header;
}

}  // namespace

Partial::Partial(const ScanPlan& plan) : plan_(&plan) {
  for (const Measure& measure : plan.measures()) {
    slots.push_back({.buffer = measure.aggregator()});
    slots.back().buffer->Resize(1);
  }
}

void Partial::Merge(const Partial& other) {
  rows += other.rows;
  for (size_t i = 0; i < slots.size(); ++i) {
    if (!slots[i].error) slots[i].error = other.slots[i].error;
    try {
      if (!slots[i].error) slots[i].buffer->MergeFirst(*other.slots[i].buffer);
    } catch (const UserError& error) {
      slots[i].error.emplace(error.what());
    }
  }
}

Buffers& Partial::BufferOf(size_t measure) const {
  const Slot& slot = slots[measure];
  if (slot.error) throw DataError(*slot.error);
  return *slot.buffer;
}

std::string Partial::Serialize() const {
  arrow::FieldVector fields;
  Arrays columns;
  for (size_t i = 0; i < slots.size(); ++i) {
    std::optional<DataError> error = slots[i].error;
    ArrayPtr saved = arrow::ArrayData::Make(arrow::null(), 1, {nullptr}, 1);
    try {
      if (!error) saved = slots[i].buffer->Save(0, 1);
    } catch (const UserError& failure) {
      error.emplace(failure.what());
    }
    const auto about = error ? arrow::key_value_metadata({"error", "without_values"},
                                                         {error->what(), error->without_values()})
                             : nullptr;
    fields.push_back(arrow::field(plan_->measures()[i].name, saved->type, true, about));
    columns.push_back(saved);
  }
  const auto schema =
      arrow::schema(fields, arrow::key_value_metadata({"rows"}, {std::to_string(rows)}));
  const std::string body = BatchToBytes(*arrow::RecordBatch::Make(schema, 1, columns))->ToString();
  return Header(*plan_, body) + body;
}

Partial Partial::Deserialize(const ScanPlan& plan, std::string_view bytes) {
  const std::string_view body = bytes.substr(std::min(kHeaderBytes, bytes.size()));
  if (!bytes.starts_with(Header(plan, body))) {
    throw Error(ErrorKind::kInternal,
                "a partial result is damaged, or comes from another plan or version");
  }
  const BatchPtr batch = CheckedBatchFromBytes(std::string(body));
  Partial partial(plan);
  const auto& about = batch->schema()->metadata();
  partial.rows = about ? ParseInteger(about->Get("rows").ValueOr("")).value_or(-1) : -1;
  if (partial.rows < 0 || batch->num_rows() != 1 ||
      batch->num_columns() != std::ssize(partial.slots)) {
    internal::DamagedBuffer();
  }
  for (int i = 0; i < batch->num_columns(); ++i) {
    Slot& slot = partial.slots[i];
    const auto& field = batch->schema()->field(i);
    if (field->HasMetadata()) {
      slot.error.emplace(Unwrap(field->metadata()->Get("error")),
                         Unwrap(field->metadata()->Get("without_values")));
    } else {
      slot.buffer->Merge(batch->column_data(i), std::array<uint32_t, 1>{0});
    }
  }
  return partial;
}

}  // namespace parshall
