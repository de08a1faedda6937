#include "parshall/profile/held.h"

#include <string_view>

#include "parshall/aggregate/buffer_bytes.h"

namespace parshall {

bool HeldValues::Hold(Form of, const DistinctTexts& texts) {
  if (texts.rows() > kSmallBatch) return false;
  size_t size = 0;
  for (const Repeated<Text>& text : texts.values()) size += text.value.size();
  if (size > kSmallBatchBytes) return false;
  if (texts.rows() > 0) form = of;
  for (const auto& [text, count] : texts.values()) {
    internal::WriteBytes(static_cast<uint16_t>(text.size()), bytes);
    internal::WriteBytes(static_cast<uint16_t>(count), bytes);
    bytes += text;
  }
  entries += std::ssize(texts.values());
  return true;
}

void HeldValues::Merge(const HeldValues& other) {
  if (other.entries == 0) return;
  form = other.form;
  bytes += other.bytes;
  entries += other.entries;
}

DistinctTexts HeldValues::Texts() const {
  if (entries < 0 || entries > std::ssize(bytes)) internal::DamagedBuffer();
  DistinctTexts texts(entries);
  std::string_view rest = bytes;
  for (int64_t entry = 0; entry < entries; ++entry) {
    const auto size = internal::Read<uint16_t>(rest);
    const auto count = internal::Read<uint16_t>(rest);
    if (size > rest.size()) internal::DamagedBuffer();
    texts.Add(rest.substr(0, size), count);
    rest.remove_prefix(size);
  }
  return texts;
}

}  // namespace parshall
