#include "parshall/check/keys/held.h"

#include <arrow/array/data.h>
#include <arrow/record_batch.h>
#include <arrow/type.h>
#include <arrow/util/byte_size.h>

#include "parshall/aggregate/batch_bytes.h"
#include "parshall/base/arrow_status.h"
#include "parshall/types/to_arrow.h"

namespace parshall {

BatchPtr BatchOf(const std::vector<std::pair<const char*, ArrayPtr>>& named) {
  arrow::FieldVector fields;
  Arrays columns;
  for (const auto& [name, column] : named) {
    fields.push_back(arrow::field(name, column->type));
    columns.push_back(column);
  }
  return arrow::RecordBatch::Make(arrow::schema(fields), columns[0]->length, columns);
}

ArrayPtr NoKeys(int64_t rows) {
  return arrow::ArrayData::Make(arrow::null(), rows, {nullptr}, rows);
}

ArrayPtr Chosen(const Vector& packed, const Type& type, const Bits& rows) {
  const ArrayPtr all = ToArrow(packed, type);
  return rows.All() ? all : Filter(all, rows);
}

std::shared_ptr<const Exchange> HeldKeys::TakeKeys() {
  SendAll();
  std::shared_ptr<const Exchange> keys = share_.empty() ? nullptr : share_.Gather();
  share_.Clear();
  return keys;
}

void HeldKeys::Add(const BatchPtr& keys) {
  if (keys == nullptr || keys->num_rows() == 0) return;
  if (!waiting_.empty() && !waiting_[0]->schema()->Equals(*keys->schema())) SendWaiting();
  waiting_.push_back(keys);
  waiting_bytes_ += Unwrap(arrow::util::ReferencedBufferSize(*keys));
  if (waiting_bytes_ >= BatchBytes()) SendWaiting();
}

void HeldKeys::SendWaiting() {
  if (waiting_.empty()) return;
  share_.Add(waiting_.size() == 1 ? waiting_[0]
                                  : Unwrap(arrow::ConcatenateRecordBatches(waiting_)));
  waiting_.clear();
  waiting_bytes_ = 0;
}

void HeldKeys::SendAll() { SendWaiting(); }

void HeldKeys::Adopt(const HeldKeys& other) {
  for (const BatchPtr& keys : other.waiting_) Add(keys);
  share_.Adopt(other.share_);
}

std::vector<std::string> HeldKeys::SaveBatches() {
  SendAll();
  return share_.Save();
}

void HeldKeys::LoadBatches(std::vector<std::string> saved) {
  for (std::string& bytes : saved) {
    const BatchPtr keys = CheckedBatchFromBytes(std::move(bytes));
    if (!Holds(*keys->schema())) internal::DamagedBuffer();
    Add(keys);
  }
}

void HeldKeys::RequireSettled() {
  if (TakeKeys()) throw Error(ErrorKind::kInternal, "keys were judged before they were counted");
}

}  // namespace parshall
