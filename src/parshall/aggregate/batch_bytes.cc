#include "parshall/aggregate/batch_bytes.h"

#include <arrow/buffer.h>
#include <arrow/io/memory.h>
#include <arrow/ipc/reader.h>
#include <arrow/ipc/writer.h>
#include <arrow/record_batch.h>

#include "parshall/aggregate/buffer_bytes.h"
#include "parshall/base/arrow_status.h"

namespace parshall {

std::shared_ptr<arrow::Buffer> BatchToBytes(const arrow::RecordBatch& batch) {
  const auto sink = Unwrap(arrow::io::BufferOutputStream::Create());
  const auto writer = Unwrap(arrow::ipc::MakeStreamWriter(sink, batch.schema()));
  Require(writer->WriteRecordBatch(batch));
  return Unwrap(sink->Finish());
}

BatchPtr BatchFromBytes(const std::shared_ptr<arrow::Buffer>& bytes) {
  const auto input = std::make_shared<arrow::io::BufferReader>(bytes);
  return Unwrap(Unwrap(arrow::ipc::RecordBatchStreamReader::Open(input))->Next());
}

BatchPtr CheckedBatchFromBytes(std::string bytes) {
  const BatchPtr batch = BatchFromBytes(arrow::Buffer::FromString(std::move(bytes)));
  if (batch == nullptr || !batch->ValidateFull().ok()) internal::DamagedBuffer();
  return batch;
}

}  // namespace parshall
