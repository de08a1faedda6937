#include "parshall/run/partial.h"

#include <arrow/array/array_base.h>
#include <arrow/io/memory.h>
#include <arrow/ipc/reader.h>
#include <arrow/ipc/writer.h>
#include <arrow/record_batch.h>
#include <arrow/util/key_value_metadata.h>

#include "parshall/base/arrow_status.h"
#include "parshall/base/strings.h"

namespace parshall {
namespace {

constexpr std::string_view kMagic = "PARSHALL1";
constexpr size_t kHeaderBytes = kMagic.size() + 2 * sizeof(uint64_t);

std::string Header(const ScanPlan& plan, std::string_view body) {
  return Concat(kMagic, internal::Encode(plan.fingerprint()), internal::Encode(StableHash(body)));
}

}  // namespace

Partial::Partial(const ScanPlan& plan) : plan_(&plan) {
  for (const Measure& measure : plan.measures())
    slots.push_back({.buffer = measure.aggregator->Zero()});
}

void Partial::Merge(const Partial& other) {
  rows += other.rows;
  for (size_t i = 0; i < slots.size(); ++i) {
    if (!slots[i].error) slots[i].error = other.slots[i].error;
    if (!slots[i].error)
      plan_->measures()[i].aggregator->Merge(*slots[i].buffer, *other.slots[i].buffer);
  }
}

const Buffer& Partial::BufferOf(size_t measure) const {
  const Slot& slot = slots[measure];
  if (slot.error) throw Error(ErrorKind::kData, *slot.error);
  return *slot.buffer;
}

std::string Partial::Serialize() const {
  arrow::FieldVector fields;
  arrow::ArrayVector columns;
  for (size_t i = 0; i < slots.size(); ++i) {
    const Measure& measure = plan_->measures()[i];
    const Slot& slot = slots[i];
    columns.push_back(measure.aggregator->Save(*slot.buffer));
    fields.push_back(
        arrow::field(measure.name, columns.back()->type(), true,
                     slot.error ? arrow::key_value_metadata({"error"}, {*slot.error}) : nullptr));
  }
  const auto schema =
      arrow::schema(fields, arrow::key_value_metadata({"rows"}, {std::to_string(rows)}));
  const auto sink = Unwrap(arrow::io::BufferOutputStream::Create());
  const auto writer = Unwrap(arrow::ipc::MakeStreamWriter(sink, schema));
  Require(writer->WriteRecordBatch(*arrow::RecordBatch::Make(schema, 1, columns)));
  Require(writer->Close());
  const std::string body = Unwrap(sink->Finish())->ToString();
  return Header(*plan_, body) + body;
}

Partial Partial::Deserialize(const ScanPlan& plan, std::string_view bytes) {
  const std::string_view body = bytes.substr(std::min(kHeaderBytes, bytes.size()));
  if (!bytes.starts_with(Header(plan, body))) {
    throw Error(ErrorKind::kInternal,
                "a partial result is damaged, or comes from another plan or version");
  }
  const auto input =
      std::make_shared<arrow::io::BufferReader>(arrow::Buffer::FromString(std::string(body)));
  const auto batch = Unwrap(Unwrap(arrow::ipc::RecordBatchStreamReader::Open(input))->Next());
  Partial partial(plan);
  partial.rows = std::stoll(Unwrap(batch->schema()->metadata()->Get("rows")));
  for (int i = 0; i < batch->num_columns(); ++i) {
    Slot& slot = partial.slots.at(i);
    slot.buffer = plan.measures()[i].aggregator->Load(*batch->column(i));
    const auto& field = batch->schema()->field(i);
    if (field->HasMetadata()) slot.error = Unwrap(field->metadata()->Get("error"));
  }
  return partial;
}

}  // namespace parshall
