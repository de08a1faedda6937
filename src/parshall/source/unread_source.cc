#include "parshall/source/unread_source.h"

#include "parshall/base/error.h"

namespace parshall {
namespace {

class SchemaSource final : public Source {
 public:
  explicit SchemaSource(Schema schema) : schema_(std::move(schema)) {}

  const Schema& schema() const override { return schema_; }
  ArrowTypePtr arrow_type(int column) const override { return schema_[column].type.stored; }
  int64_t partitions() const override { return 1; }
  std::string Describe() const override { return "a frame"; }
  std::unique_ptr<PartitionReader> Open(int64_t, const std::vector<int>&) const override {
    throw Error(ErrorKind::kSuite, "this frame's rows cannot be read here");
  }

 private:
  Schema schema_;
};

}  // namespace

std::shared_ptr<Source> UnreadSource(Schema schema) {
  return std::make_shared<SchemaSource>(std::move(schema));
}

}  // namespace parshall
