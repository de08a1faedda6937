#include "parshall/source/parquet/wide_integers.h"

#include <arrow/result.h>
#include <arrow/util/base64.h>
#include <arrow/util/key_value_metadata.h>
#include <parquet/metadata.h>

#include <cstdint>
#include <cstring>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "parshall/base/arrow_status.h"

namespace parshall {
namespace {

constexpr const char* kArrowSchemaKey = "ARROW:schema";
constexpr const char* kWideIntegersKey = "parshall:wide_integers";

/// Arrow's Message.fbs and Schema.fbs, for which it installs no reader. What lies outside the bytes
/// reads as 0, which FlatBuffers uses for a member that is absent.
class SchemaMessage {
 public:
  explicit SchemaMessage(std::string bytes) : bytes_(std::move(bytes)) {}

  const std::string& bytes() const { return bytes_; }

  /// Returns whether there were any.
  bool HideWideIntegers() {
    constexpr int kHeader = 2;
    constexpr int kFields = 1;
    constexpr int kChildren = 5;
    // After the continuation marker and the length.
    const int64_t schema = Follow(Member(Follow(8), kHeader));
    std::vector<int64_t> lists = {Follow(Member(schema, kFields))};
    bool found = false;
    // Damaged offsets could make a field a child many times over.
    for (int64_t budget = std::ssize(bytes_); !lists.empty() && budget > 0;) {
      const int64_t list = lists.back();
      lists.pop_back();
      for (int64_t i = 1; i <= At<uint32_t>(list) && budget-- > 0; ++i) {
        const int64_t field = Follow(list + 4 * i);
        found |= HideIfWide(field);
        lists.push_back(Follow(Member(field, kChildren)));
      }
    }
    return found;
  }

 private:
  /// Int and FixedSizeBinary both have their width as their first member.
  bool HideIfWide(int64_t field) {
    constexpr uint8_t kInt = 2;
    constexpr char kFixedSizeBinary = 15;
    const int64_t kind = Member(field, 2);
    const int64_t width = Member(Follow(Member(field, 3)), 0);
    if (At<uint8_t>(kind) != kInt || At<int32_t>(width) != 128) return false;
    bytes_[kind] = kFixedSizeBinary;
    bytes_[width] = 16;
    return true;
  }

  template <class T>
  T At(int64_t position) const {
    T value = 0;
    if (position > 0 && position + int64_t{sizeof(T)} <= std::ssize(bytes_)) {
      std::memcpy(&value, bytes_.data() + position, sizeof(T));
    }
    return value;
  }

  int64_t Follow(int64_t position) const { return position + At<uint32_t>(position); }

  int64_t Member(int64_t table, int index) const {
    const int64_t offsets = table - At<int32_t>(table);
    const int64_t slot = 4 + 2 * index;
    const int64_t offset = slot < At<uint16_t>(offsets) ? At<uint16_t>(offsets + slot) : 0;
    return offset == 0 ? 0 : table + offset;
  }

  std::string bytes_;
};

}  // namespace

void HideWideIntegers(const parquet::FileMetaData& footer) {
  // Arrow's reader looks here each time, and a footer has no setter.
  const auto entries =
      std::const_pointer_cast<arrow::KeyValueMetadata>(footer.key_value_metadata());
  if (!entries || !footer.created_by().starts_with("Polars")) return;
  const std::string encoded = entries->Get(kArrowSchemaKey).ValueOr("");
  SchemaMessage message(
      arrow::Result<std::string>(arrow::util::base64_decode(encoded)).ValueOr(""));
  if (!message.HideWideIntegers()) return;
  Require(entries->Set(kArrowSchemaKey, arrow::util::base64_encode(message.bytes())));
  Require(entries->Set(kWideIntegersKey, ""));
}

bool HasWideIntegers(const parquet::FileMetaData& footer) {
  return footer.key_value_metadata() && footer.key_value_metadata()->Contains(kWideIntegersKey);
}

}  // namespace parshall
