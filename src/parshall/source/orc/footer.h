#pragma once

// What an ORC file's footers say and Arrow does not pass on.

#include <arrow/io/type_fwd.h>

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace parshall {

/// Takes a base-128 number from the start of `bytes`.
uint64_t TakeVarint(std::string_view& bytes);
inline int64_t FromZigzag(uint64_t number) {
  return static_cast<int64_t>((number >> 1) ^ (0 - (number & 1)));
}
[[noreturn]] void DamagedOrc();

struct OrcStripeFooter {
  struct Stream {
    int64_t offset = 0;
    int64_t length = 0;
  };
  std::string zone;
  /// By column: the secondary stream, and whether its runs are of the first version.
  std::map<uint64_t, Stream> secondary;
  std::vector<bool> has_old_runs;
};

class OrcFooter {
 public:
  struct Column {
    enum Kind : uint8_t {
      kOther,
      kNested,
      kDate,
      /// A reading of the writer's clock, which Spark uses for an instant.
      kTimestamp,
      kInstant,
      /// Spark's TIMESTAMP_NTZ, which it stores as a bigint.
      kMicros,
    };
    Kind kind = kOther;
    std::vector<uint64_t> children;
    /// Its statistics show a time that 64 bits of nanoseconds cannot hold.
    bool is_wide = false;
  };

  /// Takes what ORCFileReader::GetSerializedFileTail gives.
  explicit OrcFooter(std::string_view tail);

  /// The columns in depth-first order, from the struct of the whole row.
  const std::vector<Column>& columns() const { return columns_; }
  bool is_sparks() const { return is_sparks_; }
  bool is_javas() const { return is_javas_; }
  bool is_julian() const { return is_julian_; }
  /// Arrow has no codec for LZO but inside its ORC reader.
  bool can_decompress() const;

  /// The same file, but with each timestamp column declared as the bigint of its stored seconds.
  std::shared_ptr<arrow::io::RandomAccessFile> WithBareSeconds(
      std::shared_ptr<arrow::io::RandomAccessFile> file) const;
  OrcStripeFooter ReadStripeFooter(arrow::io::RandomAccessFile& file, int stripe) const;
  /// The stream's bytes, decompressed.
  std::string ReadStream(arrow::io::RandomAccessFile& file, OrcStripeFooter::Stream stream) const;

 private:
  struct Stripe {
    int64_t offset = 0;
    OrcStripeFooter::Stream footer;
  };

  void ReadPostscript(std::string_view postscript);
  void ReadFooter();
  void AddColumn(std::string_view type);

  /// The postscript without the footer's length.
  std::string postscript_;
  /// The footer as WithBareSeconds shows it.
  std::string footer_;
  /// The bytes of the stored footer, the postscript and the last byte.
  uint64_t tail_length_ = 1;
  uint64_t compression_ = 0;
  uint64_t block_size_ = 256 << 10;
  std::vector<Column> columns_;
  std::vector<Stripe> stripes_;
  bool is_sparks_ = false;
  bool is_javas_ = true;
  bool is_julian_ = false;
};

}  // namespace parshall
