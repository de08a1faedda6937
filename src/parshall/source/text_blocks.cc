#include "parshall/source/text_blocks.h"

#include <arrow/io/compressed.h>
#include <arrow/util/compression.h>

#include <algorithm>
#include <utility>

#include "parshall/base/arrow_status.h"
#include "parshall/base/row_error.h"
#include "parshall/base/simd.h"
#include "parshall/base/strings.h"
#include "parshall/base/utf8.h"
#include "parshall/source/file_format.h"

namespace parshall {
namespace {

constexpr int64_t kBlockBytes = 1 << 20;
constexpr int64_t kLongestRecord = 128 << 20;

PARSHALL_VECTORIZED int64_t CountLines(std::string_view text, char newline) {
  uint32_t lines = 0;
  for (const char c : text) lines += c == newline ? 1 : 0;
  return lines;
}

/// The name of a compression that is not read, or null. No text starts as these do.
const char* OtherCompression(std::string_view start) {
  if (start.starts_with("BZh") && start.ends_with("1AY&SY")) return "bzip2";
  if (start.starts_with("\xFD\x37zXZ")) return "xz";
  if (start.starts_with("\x04\x22\x4D\x18")) return "LZ4";
  return start.starts_with("PK\x03\x04") ? "zip" : nullptr;
}

}  // namespace

TextBlocks::TextBlocks(InputFile file)
    : file_(std::move(file)), bytes_(OpenBytes(file_)), text_(bytes_) {
  const std::string magic = FirstBytes(file_, 10);
  if (const char* other = OtherCompression(magic)) {
    Fail(1, Concat("this is compressed with ", other, "; only gzip and zstd are read"));
  }
  if (magic.size() < 4 && IsNamedAsCompressed(file_)) Fail(1, "the compressed file is cut short");
  const bool gzip = magic.starts_with("\x1F\x8B");
  if (gzip || magic.starts_with("\x28\xB5\x2F\xFD")) {
    codec_ = Unwrap(
        arrow::util::Codec::Create(gzip ? arrow::Compression::GZIP : arrow::Compression::ZSTD));
    text_ = Unwrap(arrow::io::CompressedInputStream::Make(codec_.get(), bytes_), file_.path);
  }
  ReadMore(kBlockBytes);
  if (pending_.starts_with("\xEF\xBB\xBF")) pending_.erase(0, 3);
  if (pending_.starts_with("\xFF\xFE") || pending_.starts_with("\xFE\xFF") ||
      Peek().substr(0, 2).find('\0') != std::string_view::npos) {
    Fail(1, "this looks like UTF-16 or binary data; text files must be UTF-8");
  }
  const size_t first_break = pending_.find_first_of("\r\n");
  if (first_break != std::string::npos && pending_[first_break] == '\r' &&
      CountLines(pending_, '\n') * 2 < CountLines(pending_, '\r') &&
      !Peek().substr(first_break).starts_with("\r\n")) {
    newline_ = '\r';
  }
}

TextBlocks::~TextBlocks() = default;

void TextBlocks::ReadMore(int64_t bytes) {
  if (!codec_) bytes = std::min(bytes, file_.size + 1);
  const size_t kept = pending_.size();
  pending_.resize(kept + bytes);
  const int64_t got = Unwrap(text_->Read(bytes, &pending_[kept]), file_.path);
  pending_.resize(kept + got);
  ended_ = got < bytes;
}

std::optional<TextBlock> TextBlocks::Cut(const FindEnd& find_end) {
  size_t end = 0;
  while (true) {
    if (!ended_ && std::ssize(pending_) < kBlockBytes / 2) ReadMore(kBlockBytes);
    end = ended_ ? pending_.size() : find_end(pending_);
    if (end > 0 || ended_) break;
    if (std::ssize(pending_) > kLongestRecord) {
      Fail(line_, "this record is over 128 MB long; is a quote never closed?");
    }
    ReadMore(std::ssize(pending_));
  }
  if (end == 0) return std::nullopt;
  TextBlock block{.text = std::exchange(pending_, pending_.substr(end)), .first_line = line_};
  block.text.resize(end);
  line_ += CountLines(block.text, newline_);
  const int64_t position = Unwrap(bytes_->Tell(), file_.path);
  block.work = position - std::exchange(position_, position);
  return block;
}

std::optional<TextBlock> TextBlocks::Next(const FindEnd& find_end) {
  std::optional<TextBlock> block;
  {
    const std::scoped_lock lock(mutex_);
    try {
      block = Cut(find_end);
    } catch (...) {
      // The other threads must not go on from a broken stream; this one reports it.
      pending_.clear();
      ended_ = true;
      throw;
    }
  }
  const size_t invalid = block ? FindInvalidUtf8(block->text) : std::string_view::npos;
  if (block && invalid != std::string_view::npos) {
    const std::string_view text = block->text;
    Fail(block->first_line + CountLines(text.substr(0, invalid), newline_),
         Concat("the text is not UTF-8 at ", Quoted(text.substr(invalid, 1)),
                "; save the file as UTF-8"));
  }
  return block;
}

void TextBlocks::Fail(int64_t line, const std::string& problem) const {
  throw RowError(line, Concat(file_.path, ", line ", std::to_string(line), ": ", problem));
}

}  // namespace parshall
