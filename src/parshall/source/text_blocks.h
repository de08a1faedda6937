#pragma once

#include <arrow/io/type_fwd.h>
#include <arrow/util/type_fwd.h>

#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>

#include "parshall/source/listing.h"

namespace parshall {

/// Whole records of a text file.
struct TextBlock {
  std::string text;
  int64_t first_line = 1;
  /// The bytes of the file that it took.
  int64_t work = 0;
};

/// Cuts a text file, which may be compressed, into blocks that threads then parse side by side.
/// It reads in order because a byte in mid-file cannot tell whether it lies inside quotes.
class TextBlocks {
 public:
  /// The length of the whole records at the start of a text.
  using FindEnd = std::function<size_t(std::string_view)>;

  explicit TextBlocks(InputFile file);
  ~TextBlocks();

  /// The start of the text, without a byte order mark. Only before Next.
  std::string_view Peek() const { return pending_; }
  /// Whether Next has given all the text. Only while one thread reads.
  bool is_spent() const { return ended_ && pending_.empty(); }
  /// A carriage return if the file ends its lines with that alone.
  char newline() const { return newline_; }

  /// Any thread may call it. The text is valid UTF-8.
  std::optional<TextBlock> Next(const FindEnd& find_end);

  [[noreturn]] void Fail(int64_t line, const std::string& problem) const;

 private:
  void ReadMore(int64_t bytes);
  std::optional<TextBlock> Cut(const FindEnd& find_end);

  InputFile file_;
  std::mutex mutex_;
  std::shared_ptr<arrow::io::RandomAccessFile> bytes_;
  std::unique_ptr<arrow::util::Codec> codec_;
  std::shared_ptr<arrow::io::InputStream> text_;
  std::string pending_;
  bool ended_ = false;
  char newline_ = '\n';
  int64_t line_ = 1;
  int64_t position_ = 0;
};

}  // namespace parshall
