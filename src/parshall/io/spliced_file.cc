#include "parshall/io/spliced_file.h"

#include <arrow/buffer.h>
#include <arrow/io/interfaces.h>
#include <arrow/result.h>

#include <algorithm>
#include <utility>

namespace parshall {
namespace {

class SplicedFile final : public arrow::io::RandomAccessFile {
 public:
  SplicedFile(std::shared_ptr<arrow::io::RandomAccessFile> file, int64_t kept, std::string end)
      : file_(std::move(file)), kept_(kept), end_(std::move(end)) {}

  arrow::Status Close() override { return file_->Close(); }
  bool closed() const override { return file_->closed(); }
  arrow::Result<int64_t> GetSize() override { return kept_ + std::ssize(end_); }
  arrow::Result<int64_t> Tell() const override { return position_; }

  arrow::Status Seek(int64_t position) override {
    if (position < 0) return arrow::Status::Invalid("a position is negative");
    position_ = position;
    return arrow::Status::OK();
  }

  arrow::Result<int64_t> Read(int64_t count, void* out) override {
    int64_t done = 0;
    if (position_ < kept_) {
      ARROW_ASSIGN_OR_RAISE(done,
                            file_->ReadAt(position_, std::min(count, kept_ - position_), out));
    }
    if (const int64_t at = position_ + done - kept_;
        at >= 0 && at < std::ssize(end_) && done < count)
      done += static_cast<int64_t>(end_.copy(static_cast<char*>(out) + done, count - done, at));
    position_ += done;
    return done;
  }

  arrow::Result<std::shared_ptr<arrow::Buffer>> Read(int64_t count) override {
    ARROW_ASSIGN_OR_RAISE(std::shared_ptr<arrow::Buffer> bytes, arrow::AllocateBuffer(count));
    ARROW_ASSIGN_OR_RAISE(const int64_t done, Read(count, bytes->mutable_data()));
    return arrow::SliceBuffer(std::move(bytes), 0, done);
  }

 private:
  std::shared_ptr<arrow::io::RandomAccessFile> file_;
  int64_t kept_;
  std::string end_;
  int64_t position_ = 0;
};

}  // namespace

std::shared_ptr<arrow::io::RandomAccessFile> Spliced(
    std::shared_ptr<arrow::io::RandomAccessFile> file, int64_t kept, std::string end) {
  return std::make_shared<SplicedFile>(std::move(file), kept, std::move(end));
}

}  // namespace parshall
