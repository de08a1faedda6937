#include "parshall/aggregate/group/spill_file.h"

#include <arrow/buffer.h>
#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>
#include <system_error>

#include "parshall/aggregate/batch_bytes.h"
#include "parshall/base/arrow_status.h"
#include "parshall/base/strings.h"

namespace parshall {
namespace {

/// Repeats pread or pwrite until all is done. Returns the error's code, or 0.
template <class Byte, class Transfer>
int TransferAll(Transfer transfer, int descriptor, Byte* bytes, SpillFile::Extent extent) {
  while (extent.bytes > 0) {
    const ssize_t done = transfer(descriptor, bytes, extent.bytes, extent.offset);
    if (done < 0 && errno == EINTR) continue;
    if (done <= 0) return done < 0 ? errno : EIO;
    bytes += done;
    extent = {extent.offset + done, extent.bytes - done};
  }
  return 0;
}

}  // namespace

SpillFile::SpillFile(const std::string& directory) : directory_(directory) {
  std::error_code error;
  if (directory.empty()) directory_ = std::filesystem::temp_directory_path(error);
  if (error) Fail("find the temporary folder for", error.value());
  std::string path = directory_ + "/parshall-spill-XXXXXX";
  descriptor_ = mkostemp(path.data(), O_CLOEXEC);
  if (descriptor_ < 0) Fail("create", errno);
  unlink(path.c_str());
}

SpillFile::~SpillFile() { close(descriptor_); }

void SpillFile::Fail(const std::string& what, int code) const {
  throw Error(ErrorKind::kIo,
              Concat("the groups do not fit in the memory limit, and it was not possible to ", what,
                     " a spill file in ", directory_, ": ", std::system_category().message(code),
                     "; raise memory_limit or choose another spill_directory"));
}

SpillFile::Extent SpillFile::Write(const arrow::RecordBatch& batch) {
  const std::shared_ptr<arrow::Buffer> bytes = BatchToBytes(batch);
  const Extent extent{size_, bytes->size()};
  if (const int code = TransferAll(pwrite, descriptor_, bytes->data(), extent)) Fail("write", code);
  size_ += extent.bytes;
  return extent;
}

BatchPtr SpillFile::Read(const Extent& extent) const {
  const std::shared_ptr<arrow::Buffer> bytes = Unwrap(arrow::AllocateBuffer(extent.bytes));
  if (const int code = TransferAll(pread, descriptor_, bytes->mutable_data(), extent)) {
    Fail("read", code);
  }
  return BatchFromBytes(bytes);
}

}  // namespace parshall
