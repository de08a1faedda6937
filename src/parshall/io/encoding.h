#pragma once

#include <iconv.h>

#include <string>
#include <string_view>

namespace parshall {

inline constexpr std::string_view kUtf8 = "UTF-8";

/// The name that iconv has for an encoding; empty if it has none.
std::string KnownEncoding(std::string_view name);
/// The encoding that a byte order mark states; empty without one.
std::string_view MarkedEncoding(std::string_view start);

/// Turns a stream of text into UTF-8.
class Transcoder {
 public:
  explicit Transcoder(const std::string& encoding);
  ~Transcoder();
  Transcoder(const Transcoder&) = delete;
  Transcoder& operator=(const Transcoder&) = delete;

  /// False at bytes that the encoding does not have; what comes before them has been appended.
  bool Append(std::string_view bytes, bool last, std::string* text);

 private:
  iconv_t converter_;
  /// The start of a character that the next bytes complete.
  std::string unfinished_;
};

}  // namespace parshall
