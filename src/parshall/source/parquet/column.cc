#include "parshall/source/parquet/column.h"

#include <arrow/type.h>
#include <arrow/type_traits.h>
#include <parquet/schema.h>

#include <algorithm>
#include <utility>

#include "parshall/source/parquet/page_values.h"

namespace parshall {
namespace {

/// Keeps its place among a chunk's pages.
class PagedColumn : public ParquetColumn {
 public:
  PagedColumn(StoredChunk chunk, DefinedLevels defined)
      : levels_(chunk.column(), std::move(defined)),
        levels_left_(chunk.group->ColumnChunk(chunk.leaf)->num_values()),
        pages_(std::move(chunk)) {}

  ArrayPtr Read(int64_t first, int64_t rows) final {
    return NullIfLeftToArrow([&] {
      if (row_ == 0) Start();
      if (const PageRun* run = pages_.JumpTowards(first)) {
        row_ = run->first_row;
        levels_.StartPage({});
      }
      constexpr int64_t kPart = 8192;
      for (; row_ < first; row_ += std::min(first - row_, kPart))
        Decode(std::min(first - row_, kPart));
      row_ += rows;
      return Decode(rows);
    });
  }
  const std::vector<Validity>& validity() const final { return levels_.validity(); }

 protected:
  virtual void Start() {}
  virtual ArrayPtr Decode(int64_t rows) = 0;

  ParquetLevels& levels() { return levels_; }
  ParquetPages& pages() { return pages_; }
  void StartPage(const ParquetPage& page) {
    levels_left_ -= page.count;
    LeaveToArrowUnless(levels_left_ >= 0);
    levels_.StartPage(page);
  }

 private:
  ParquetLevels levels_;
  int64_t levels_left_;
  ParquetPages pages_;
  int64_t row_ = 0;
};

class NullsOf final : public PagedColumn {
 public:
  using PagedColumn::PagedColumn;

 private:
  ArrayPtr Decode(int64_t rows) override {
    levels().StartBatch(rows);
    for (int64_t left = rows; (left -= levels().Read(left)) > 0;) StartPage(pages().NextLevels());
    const Validity& own = validity().back();
    return own.Array(arrow::boolean(),
                     {own.bits ? own.bits : Unwrap(arrow::AllocateEmptyBitmap(rows))});
  }
};

template <class Values>
class ColumnOf final : public PagedColumn {
 public:
  ColumnOf(StoredChunk chunk, DefinedLevels defined, Values values)
      : PagedColumn(std::move(chunk), std::move(defined)), values_(std::move(values)) {}

  ArrayPtr ReadDictionary() override {
    return NullIfLeftToArrow([&] {
      Start();
      return values_.dictionary();
    });
  }

 private:
  /// The dictionary must be read before any jump.
  void Start() override {
    const ParquetPage page = pages().Next();
    if (!values_.ReadDictionary(page)) EnterPage(page);
  }

  ArrayPtr Decode(int64_t rows) override {
    levels().StartBatch(rows);
    const Validity& own = validity().back();
    values_.StartBatch(rows);
    for (int64_t left = rows; left > 0;) {
      const int64_t before = own.present;
      left -= levels().Read(left);
      values_.Add(own.present - before, pages());
      if (left > 0) EnterPage(pages().Next());
    }
    return values_.Finish(own);
  }

  void EnterPage(const ParquetPage& page) {
    values_.Enter(page);
    StartPage(page);
  }

  Values values_;
};

ArrowTypePtr CompactDecimal(const parquet::ColumnDescriptor& leaf, const arrow::DecimalType& type) {
  const int precision = type.precision();
  const int scale = type.scale();
  const int width = leaf.type_length();
  switch (leaf.physical_type()) {
    case parquet::Type::INT32:
      return precision <= 9 ? arrow::decimal32(precision, scale) : nullptr;
    case parquet::Type::INT64:
      return precision <= 18 ? arrow::decimal64(precision, scale) : nullptr;
    case parquet::Type::FIXED_LEN_BYTE_ARRAY:
      if (width < 1 || width > 16 || precision > 38) return nullptr;
      return width <= 8 && precision <= 18 ? arrow::decimal64(precision, scale)
                                           : arrow::decimal128(precision, scale);
    default:
      return nullptr;
  }
}

}  // namespace

ArrowTypePtr CompactType(const parquet::ColumnDescriptor& leaf, const ArrowTypePtr& type) {
  using Id = arrow::Type;
  if (const auto* decimal = dynamic_cast<const arrow::DecimalType*>(type.get()))
    return CompactDecimal(leaf, *decimal);
  const auto is_one_of = [&](std::initializer_list<Id::type> ids) {
    return std::ranges::count(ids, type->id()) > 0;
  };
  switch (leaf.physical_type()) {
    case parquet::Type::INT32:
      if (is_one_of({Id::INT8, Id::INT16})) return arrow::int32();
      if (is_one_of({Id::UINT8, Id::UINT16})) return arrow::uint32();
      return is_one_of({Id::INT32, Id::UINT32, Id::DATE32}) ? type : nullptr;
    case parquet::Type::INT64:
      return is_one_of({Id::INT64, Id::UINT64, Id::TIMESTAMP, Id::DURATION}) ? type : nullptr;
    case parquet::Type::FLOAT:
      return type->id() == Id::FLOAT ? type : nullptr;
    case parquet::Type::DOUBLE:
      return type->id() == Id::DOUBLE ? type : nullptr;
    case parquet::Type::BYTE_ARRAY:
      if (is_one_of({Id::STRING, Id::LARGE_STRING, Id::STRING_VIEW})) return arrow::utf8();
      return is_one_of({Id::BINARY, Id::LARGE_BINARY, Id::BINARY_VIEW}) ? arrow::binary() : nullptr;
    default:
      return nullptr;
  }
}

std::unique_ptr<ParquetColumn> ParquetColumn::Open(StoredChunk chunk, const ArrowTypePtr& type,
                                                   DefinedLevels defined, bool compact) {
  return NullIfLeftToArrow([&]() -> std::unique_ptr<ParquetColumn> {
    const parquet::ColumnDescriptor& leaf = chunk.column();
    if (leaf.max_repetition_level() > 0 || leaf.max_definition_level() != defined.back() ||
        chunk.group->ColumnChunk(chunk.leaf)->num_values() != chunk.group->num_rows())
      return nullptr;
    const auto open = [&]<class Values>(Values values) -> std::unique_ptr<ParquetColumn> {
      return std::make_unique<ColumnOf<Values>>(std::move(chunk), std::move(defined),
                                                std::move(values));
    };
    return WithPageValues(leaf, *type, CompactType(leaf, type), compact, open);
  });
}

std::unique_ptr<ParquetColumn> ParquetColumn::OpenNulls(StoredChunk chunk, DefinedLevels defined) {
  return NullIfLeftToArrow([&]() -> std::unique_ptr<ParquetColumn> {
    if (chunk.column().max_repetition_level() == 0 &&
        chunk.group->ColumnChunk(chunk.leaf)->num_values() != chunk.group->num_rows())
      return nullptr;
    return std::make_unique<NullsOf>(std::move(chunk), std::move(defined));
  });
}

}  // namespace parshall
