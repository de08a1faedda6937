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

#include "parshall/source/files/listing.h"
#include "parshall/source/read_options.h"

namespace parshall {

class Transcoder;

/// Whole records of a text file.
struct TextBlock {
  std::string text;
  int64_t first_line = 1;
  /// The bytes of the file that it took.
  int64_t work = 0;
  bool is_first = false;
  /// The last block may be empty.
  bool is_last = false;
};

/// Cuts a text file, which may be compressed, into blocks that threads then parse side by side.
/// It reads in order because a byte in mid-file cannot tell whether it lies inside quotes.
class TextBlocks {
 public:
  /// The length of the whole records at the start of a text. Of the last text, what lies beyond
  /// that length is dropped. Calls come one at a time.
  using FindEnd = std::function<size_t(std::string_view text, bool last)>;

  TextBlocks(InputFile file, const ReadOptions& options);
  /// Reads UTF-8 text that stands for a file, and whose lines end in `newline`.
  TextBlocks(InputFile file, std::string text, char newline);
  ~TextBlocks();

  /// The start of the text, without a byte order mark. Only before Next.
  std::string_view Peek() const { return pending_; }
  /// Whether Peek gives all of it.
  bool is_short() const { return ended_; }
  /// The end of the text, of which only what is ASCII is right. It is empty for a long compressed
  /// file. Only before Next.
  std::string PeekAtEnd() const;
  /// Whether Next has given all the text. Only while one thread reads.
  bool is_spent() const { return spent_; }
  /// Whether it starts with a byte order mark.
  bool has_mark() const { return has_mark_; }
  /// A carriage return if the file ends its lines with that alone.
  char newline() const { return newline_; }

  /// Any thread may call it. The text is valid UTF-8.
  std::optional<TextBlock> Next(const FindEnd& find_end);

  [[noreturn]] void Fail(int64_t line, const std::string& problem) const;

 private:
  void OpenStream();
  void ChooseEncoding(const ReadOptions& options);
  void ReadMore(int64_t bytes);
  void TranscodeFrom(size_t start);
  [[noreturn]] void FailToDecode(int64_t line, std::string_view found) const;
  std::optional<TextBlock> Cut(const FindEnd& find_end);

  InputFile file_;
  std::mutex mutex_;
  std::shared_ptr<arrow::io::RandomAccessFile> bytes_;
  std::unique_ptr<arrow::util::Codec> codec_;
  std::shared_ptr<arrow::io::InputStream> text_;
  std::string encoding_;
  bool has_mark_ = false;
  std::unique_ptr<Transcoder> transcoder_;
  std::string pending_;
  bool ended_ = false;
  bool started_ = false;
  bool spent_ = false;
  char newline_ = '\n';
  int64_t line_ = 1;
  int64_t position_ = 0;
};

}  // namespace parshall
