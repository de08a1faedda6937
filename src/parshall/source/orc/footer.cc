// The numbers of fields and kinds are those of orc_proto.proto in the ORC specification.

#include "parshall/source/orc/footer.h"

#include <arrow/buffer.h>
#include <arrow/io/interfaces.h>
#include <arrow/util/compression.h>

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "parshall/base/arrow_status.h"
#include "parshall/io/spliced_file.h"

namespace parshall {
namespace {

enum OrcCompression : uint8_t { kOrcNone, kOrcZlib, kOrcSnappy, kOrcLzo, kOrcLz4, kOrcZstd };
/// A chunk's header has 23 bits for its length.
constexpr uint64_t kLargestChunk = (1 << 23) - 1;

std::string_view TakeBytes(std::string_view& bytes, uint64_t count) {
  if (count > bytes.size()) DamagedOrc();
  const std::string_view taken = bytes.substr(0, count);
  bytes.remove_prefix(count);
  return taken;
}

struct ProtoField {
  uint64_t id = 0;
  uint64_t number = 0;
  /// The value as it is stored, and that with its tag.
  std::string_view bytes;
  std::string_view whole;
};

/// The fields of a Protocol Buffers message. Arrow links that library, but does not export it.
std::vector<ProtoField> ProtoFields(std::string_view message) {
  std::vector<ProtoField> fields;
  while (!message.empty()) {
    const std::string_view start = message;
    const uint64_t tag = TakeVarint(message);
    ProtoField& field = fields.emplace_back(ProtoField{.id = tag >> 3});
    if (const uint64_t wire = tag & 7; wire == 0) {
      const std::string_view value = message;
      field.number = TakeVarint(message);
      field.bytes = value.substr(0, value.size() - message.size());
    } else {
      const uint64_t length = wire == 2 ? TakeVarint(message) : (wire == 1 ? 8 : 4);
      field.bytes = TakeBytes(message, length);
    }
    field.whole = start.substr(0, start.size() - message.size());
  }
  return fields;
}

/// An empty field if the message lacks it.
ProtoField ProtoFieldOf(std::string_view message, uint64_t id) {
  const std::vector<ProtoField> fields = ProtoFields(message);
  const auto found = std::ranges::find(fields, id, &ProtoField::id);
  return found == fields.end() ? ProtoField() : *found;
}

bool ShowsWideTimes(std::string_view statistics) {
  constexpr int64_t kMostMillis = INT64_MAX / 1'000'000 - 86'400'000;  // A day is left for zones.
  return std::ranges::any_of(ProtoFields(ProtoFieldOf(statistics, 9).bytes), [](const auto& bound) {
    const int64_t millis = FromZigzag(bound.number);
    return bound.id <= 4 && (millis < -kMostMillis || millis > kMostMillis);
  });
}

std::unique_ptr<arrow::util::Codec> OrcCodec(uint64_t compression) {
  using arrow::util::Codec;
  if (compression == kOrcZlib) {
    arrow::util::GZipCodecOptions options;
    options.gzip_format = arrow::util::GZipFormat::DEFLATE;
    return Unwrap(Codec::Create(arrow::Compression::GZIP, options));
  }
  if (compression == kOrcSnappy) return Unwrap(Codec::Create(arrow::Compression::SNAPPY));
  return Unwrap(
      Codec::Create(compression == kOrcLz4 ? arrow::Compression::LZ4 : arrow::Compression::ZSTD));
}

/// Gives the number of bytes that it put in `room`.
int64_t DecompressChunk(arrow::util::Codec& codec, std::string_view chunk, std::string& room) {
  const auto* in = reinterpret_cast<const uint8_t*>(chunk.data());
  auto* out = reinterpret_cast<uint8_t*>(room.data());
  if (codec.compression_type() != arrow::Compression::ZSTD)
    return Unwrap(codec.Decompress(std::ssize(chunk), in, std::ssize(room), out));
  // In one call, this codec wants to be told the exact size.
  const auto stream = Unwrap(codec.MakeDecompressor());
  const auto done = Unwrap(stream->Decompress(std::ssize(chunk), in, std::ssize(room), out));
  if (!stream->IsFinished()) DamagedOrc();
  return done.bytes_written;
}

}  // namespace

void DamagedOrc() { throw std::runtime_error("a footer or a stream of timestamps is damaged"); }

uint64_t TakeVarint(std::string_view& bytes) {
  uint64_t number = 0;
  for (int shift = 0; shift < 64; shift += 7) {
    const auto byte = static_cast<uint8_t>(TakeBytes(bytes, 1)[0]);
    number |= static_cast<uint64_t>(byte & 0x7F) << shift;
    if (byte < 0x80) return number;
  }
  DamagedOrc();
}

OrcFooter::OrcFooter(std::string_view tail) : footer_(ProtoFieldOf(tail, 2).bytes) {
  tail_length_ += ProtoFieldOf(tail, 4).number;
  ReadPostscript(ProtoFieldOf(tail, 1).bytes);
  ReadFooter();
}

void OrcFooter::ReadPostscript(std::string_view postscript) {
  for (const ProtoField& field : ProtoFields(postscript)) {
    if (field.id == 1) tail_length_ += field.number;
    if (field.id != 1) postscript_ += field.whole;
    if (field.id == 2) compression_ = field.number;
    if (field.id == 3) block_size_ = std::clamp<uint64_t>(field.number, 1, kLargestChunk);
  }
}

void OrcFooter::ReadFooter() {
  constexpr uint64_t kJulianGregorian = 1;
  uint64_t calendar = 0;
  std::vector<bool> wide;
  for (const ProtoField& field : ProtoFields(footer_)) {
    if (field.id == 3) {
      const auto part = [&](uint64_t id) { return ProtoFieldOf(field.bytes, id).number; };
      stripes_.push_back({.offset = static_cast<int64_t>(part(1)),
                          .footer = {.offset = static_cast<int64_t>(part(1) + part(2) + part(3)),
                                     .length = static_cast<int64_t>(part(4))}});
    }
    if (field.id == 4) AddColumn(field.bytes);
    if (field.id == 5 && ProtoFieldOf(field.bytes, 1).bytes == "org.apache.spark.version")
      is_sparks_ = true;
    if (field.id == 7) wide.push_back(ShowsWideTimes(field.bytes));
    if (field.id == 9) is_javas_ = field.number == 0;
    if (field.id == 11) calendar = field.number;
  }
  is_julian_ = calendar == kJulianGregorian || (calendar == 0 && is_javas_);
  for (size_t i = 0; i < std::min(wide.size(), columns_.size()); ++i) columns_[i].is_wide = wide[i];
}

void OrcFooter::AddColumn(std::string_view type) {
  enum : uint8_t { kLong = 4, kTimestamp = 9, kList = 10, kUnion = 13, kDate = 15, kInstant = 18 };
  Column& column = columns_.emplace_back();
  const ProtoField kind = ProtoFieldOf(type, 1);
  if (kind.number >= kList && kind.number <= kUnion) column.kind = Column::kNested;
  if (kind.number == kDate) column.kind = Column::kDate;
  if (kind.number == kTimestamp || kind.number == kInstant) {
    column.kind = kind.number == kInstant ? Column::kInstant : Column::kTimestamp;
    footer_[kind.bytes.data() - footer_.data()] = kLong;
  }
  for (ProtoField& field : ProtoFields(type)) {
    while (field.id == 2 && !field.bytes.empty())
      column.children.push_back(TakeVarint(field.bytes));
    if (field.id == 7 && kind.number == kLong &&
        ProtoFieldOf(field.bytes, 1).bytes == "spark.sql.catalyst.type" &&
        ProtoFieldOf(field.bytes, 2).bytes == "timestamp_ntz") {
      column.kind = Column::kMicros;
    }
  }
}

bool OrcFooter::can_decompress() const {
  return compression_ != kOrcLzo && compression_ <= kOrcZstd;
}

std::shared_ptr<arrow::io::RandomAccessFile> OrcFooter::WithBareSeconds(
    std::shared_ptr<arrow::io::RandomAccessFile> file) const {
  std::string tail;
  for (size_t at = 0; at < footer_.size(); at += block_size_) {
    const std::string_view chunk = std::string_view(footer_).substr(at, block_size_);
    // The lowest bit says that the chunk is not compressed.
    for (int shift = 0; shift < 24 && compression_ != kOrcNone; shift += 8)
      tail += static_cast<char>((chunk.size() << 1 | 1) >> shift);
    tail += chunk;
  }
  std::string postscript = "\x08";  // The tag of the footer's length.
  for (size_t length = tail.size(); length > 0; length >>= 7)
    postscript += static_cast<char>(length < 0x80 ? length : length | 0x80);
  postscript += postscript_;
  tail += postscript;
  tail += static_cast<char>(postscript.size());
  const int64_t size = Unwrap(file->GetSize());
  if (std::cmp_greater(tail_length_, size)) DamagedOrc();
  return Spliced(std::move(file), size - static_cast<int64_t>(tail_length_), std::move(tail));
}

OrcStripeFooter OrcFooter::ReadStripeFooter(arrow::io::RandomAccessFile& file, int stripe) const {
  constexpr uint64_t kSecondary = 5;
  const std::string message = ReadStream(file, stripes_.at(stripe).footer);
  OrcStripeFooter footer;
  auto offset = static_cast<uint64_t>(stripes_[stripe].offset);
  for (const ProtoField& field : ProtoFields(message)) {
    const auto part = [&](uint64_t id) { return ProtoFieldOf(field.bytes, id).number; };
    if (field.id == 1) {
      if (part(1) == kSecondary) {
        footer.secondary[part(2)] = {.offset = static_cast<int64_t>(offset),
                                     .length = static_cast<int64_t>(part(3))};
      }
      offset += part(3);
    }
    if (field.id == 2) footer.has_old_runs.push_back(part(1) < 2);
    if (field.id == 3) footer.zone = field.bytes;
  }
  return footer;
}

std::string OrcFooter::ReadStream(arrow::io::RandomAccessFile& file,
                                  OrcStripeFooter::Stream stream) const {
  if (stream.offset < 0 || stream.length < 0 ||
      stream.length > Unwrap(file.GetSize()) - stream.offset)
    DamagedOrc();
  const auto stored = Unwrap(file.ReadAt(stream.offset, stream.length));
  if (compression_ == kOrcNone) return stored->ToString();
  const auto codec = OrcCodec(compression_);
  std::string room(block_size_, '\0');
  std::string bytes;
  for (std::string_view rest(*stored); !rest.empty();) {
    const auto* header = reinterpret_cast<const uint8_t*>(TakeBytes(rest, 3).data());
    const std::string_view chunk =
        TakeBytes(rest, header[0] >> 1 | header[1] << 7 | header[2] << 15);
    const bool plain = (header[0] & 1) != 0;
    bytes += plain ? chunk : std::string_view(room.data(), DecompressChunk(*codec, chunk, room));
  }
  return bytes;
}

}  // namespace parshall
