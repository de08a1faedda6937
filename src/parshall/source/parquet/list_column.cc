#include "parshall/source/parquet/list_column.h"

#include <algorithm>
#include <array>
#include <bit>
#include <utility>

#include "parshall/base/bit_kernels.h"
#include "parshall/base/simd.h"
#include "parshall/source/parquet/column.h"
#include "parshall/source/parquet/page_values.h"

namespace parshall {
namespace {

/// Levels are decoded in pieces, of which a count fits 16 bits.
constexpr int64_t kPieceLevels = 4096;

PARSHALL_VECTORIZED int64_t CountOfLevel(ByteSpan piece, uint8_t level) {
  uint16_t count = 0;
  for (const uint8_t one : piece) count += one == level ? 1 : 0;
  return count;
}

/// A list within a batch's levels. Each output has room for one item more than there are levels.
struct ListLevels {
  /// The least definition level of a place that can hold the list, and of one that has an element.
  uint8_t placed;
  uint8_t filled;
  uint8_t repeated;

  /// Writes each list's offset and definition level, and each element's level, and counts both.
  /// Every level is written in turn and kept by moving on, as a branch would be mispredicted.
  template <bool kIsOnlyList>
  std::pair<int64_t, int64_t> Split(ByteSpan repetitions, const uint8_t* definitions,
                                    int32_t* __restrict offsets, uint8_t* __restrict of_lists,
                                    uint8_t* __restrict of_elements) const {
    const ListLevels list = *this;
    int64_t lists = 0;
    int64_t elements = 0;
    for (size_t at = 0; at < repetitions.size(); ++at) {
      const uint8_t repetition = repetitions[at];
      const uint8_t definition = definitions[at];
      offsets[lists] = static_cast<int32_t>(elements);
      of_lists[lists] = of_elements[elements] = definition;
      lists += static_cast<int>(repetition < list.repeated) &
               static_cast<int>(kIsOnlyList || definition >= list.placed);
      elements += static_cast<int>(kIsOnlyList || repetition <= list.repeated) &
                  static_cast<int>(definition >= list.filled);
    }
    offsets[lists] = static_cast<int32_t>(elements);
    return {lists, elements};
  }
};

Validity ValidityOfLevels(ByteSpan definitions, int least, int most) {
  const int64_t size = std::ssize(definitions);
  if (least == 0) return {.rows = size, .present = size};
  const Bits valid = LookUpBits(
      Bits::From(most + 1, [least](int64_t level) { return level >= least; }), definitions);
  Validity validity{
      .rows = size, .present = valid.Count(), .bits = RoomFor<uint64_t>(size / 64 + 1)};
  std::ranges::copy(valid.words(), ItemsOf<uint64_t>(validity.bits));
  return validity;
}

/// Stands in for PageValues where only nulls are read.
struct NoPageValues {
  static void Enter(const ParquetPage& /*page*/) {}
  static void StartBatch(int64_t /*likely*/) {}
  static void Add(int64_t /*count*/, ParquetPages& /*pages*/) {}
  static ArrayPtr Finish(const Validity& own) {
    return own.Array(arrow::boolean(), {Unwrap(arrow::AllocateEmptyBitmap(own.rows))});
  }
};

template <class Values>
class ListColumnOf final : public ParquetListColumn {
 public:
  ListColumnOf(StoredChunk chunk, std::vector<FieldLevels> path, Values values)
      : path_(std::move(path)),
        most_repeated_(chunk.column().max_repetition_level()),
        most_defined_(chunk.column().max_definition_level()),
        chunk_levels_(chunk.group->ColumnChunk(chunk.leaf)->num_values()),
        pages_(std::move(chunk)),
        values_(std::move(values)) {}

  ArrayPtr Read(int64_t first, int64_t rows, std::vector<Shell>* around) override {
    return NullIfLeftToArrow([&] {
      constexpr int64_t kPart = 8192;
      for (; row_ < first; row_ += std::min(first - row_, kPart))
        Gather(std::min(first - row_, kPart));
      row_ += rows;
      Gather(rows);
      return values_.Finish(Shape(around));
    });
  }

 private:
  /// Takes the levels and values of the next rows. A row may go on in the next page, so its end is
  /// known only from the level after it, which is kept for the next batch.
  void Gather(int64_t rows) {
    repetitions_.erase(repetitions_.begin(), repetitions_.begin() + taken_);
    definitions_.erase(definitions_.begin(), definitions_.begin() + taken_);
    const int64_t likely = std::max(rows, taken_ + taken_ / 8);
    taken_ = 0;
    // The dictionary comes with the first piece, and cannot be read within a batch.
    if (!has_page_ && repetitions_.empty()) DecodePiece();
    values_.StartBatch(likely);
    while (taken_ < std::ssize(repetitions_) || DecodePiece()) {
      ByteSpan piece = ByteSpan(repetitions_).subspan(taken_);
      const int64_t starts = CountOfLevel(piece, 0);
      const bool is_last = starts > rows;
      if (is_last) {
        size_t end = 0;
        while (piece[end] != 0 || rows-- > 0) ++end;
        piece = piece.first(end);
      }
      rows = is_last ? 0 : rows - starts;
      values_.Add(CountOfLevel({&definitions_[taken_], piece.size()}, most_defined_), pages_);
      taken_ += std::ssize(piece);
      if (is_last) break;
    }
    LeaveToArrowUnless(rows == 0 && taken_ > 0 && repetitions_[0] == 0);
  }

  /// False at the end of the chunk.
  bool DecodePiece() {
    while (page_levels_ == 0) {
      if (chunk_levels_ == 0) return false;
      const ParquetPage page = NextPage();
      values_.Enter(page);
      page_levels_ = page.count;
      chunk_levels_ -= page.count;
      LeaveToArrowUnless(chunk_levels_ >= 0);
      repetition_runs_ = ParquetRuns(page.repetitions, std::bit_width(most_repeated_));
      definition_runs_ = ParquetRuns(page.definitions, std::bit_width(most_defined_));
    }
    const int64_t count = std::min(page_levels_, kPieceLevels);
    LeaveToArrowUnless(taken_ + count < INT32_MAX);
    page_levels_ -= count;
    Append(repetition_runs_, count, most_repeated_, &repetitions_);
    Append(definition_runs_, count, most_defined_, &definitions_);
    return true;
  }

  ParquetPage NextPage() {
    if constexpr (std::is_same_v<Values, NoPageValues>) {
      return pages_.NextLevels();
    } else {
      const ParquetPage page = pages_.Next();
      return !std::exchange(has_page_, true) && values_.ReadDictionary(page) ? pages_.Next() : page;
    }
  }

  static void Append(ParquetRuns& runs, int64_t count, uint8_t most, std::vector<uint8_t>* levels) {
    std::array<uint32_t, kPieceLevels> numbers;
    LeaveToArrowUnless(runs.ReadNumbers(count, numbers.data()) <= most);
    levels->resize(levels->size() + count);
    CodesToBytes({reinterpret_cast<const int32_t*>(numbers.data()), static_cast<size_t>(count)},
                 levels->data() + levels->size() - count);
  }

  /// Gives the validity of the last field.
  Validity Shape(std::vector<Shell>* around) {
    const ByteSpan repetitions = ByteSpan(repetitions_).first(taken_);
    of_lists_.resize(taken_ + 1);
    of_elements_.resize(taken_ + 1);
    around->assign(path_.size() - 1, {});
    ByteSpan elements;
    ListLevels list{};
    size_t next = 0;
    for (size_t depth = 0; depth < around->size(); ++depth) {
      if (path_[depth].repeated == 0) continue;
      list = {list.filled, static_cast<uint8_t>(path_[depth].defined + 1),
              static_cast<uint8_t>(path_[depth].repeated)};
      const SharedBuffer& offsets = (*around)[depth].offsets = RoomFor<int32_t>(taken_);
      const auto split = most_repeated_ == 1 ? &ListLevels::Split<true> : &ListLevels::Split<false>;
      const auto [lists, count] =
          (list.*split)(repetitions, definitions_.data(), ItemsOf<int32_t>(offsets),
                        of_lists_.data(), of_elements_.data());
      // The structs since the last list have the same places as this one.
      LeaveToArrowUnless(next == 0 || lists == std::ssize(elements));
      for (; next <= depth; ++next) {
        const Validity own =
            ValidityOfLevels(ByteSpan(of_lists_).first(lists), path_[next].defined, most_defined_);
        (*around)[next].length = lists;
        if (own.present < own.rows) (*around)[next].validity = own.bits;
      }
      elements = ByteSpan(of_elements_).first(count);
    }
    for (;; ++next) {
      Validity own = ValidityOfLevels(elements, path_[next].defined, most_defined_);
      if (next == around->size()) return own;
      (*around)[next] = {own.rows, own.present < own.rows ? own.bits : nullptr};
    }
  }

  std::vector<FieldLevels> path_;
  uint8_t most_repeated_;
  uint8_t most_defined_;
  /// The levels of the pages that have not been entered, and those of this one not yet decoded.
  int64_t chunk_levels_;
  int64_t page_levels_ = 0;
  ParquetPages pages_;
  bool has_page_ = false;
  ParquetRuns repetition_runs_;
  ParquetRuns definition_runs_;
  Values values_;

  int64_t row_ = 0;
  /// The first `taken_` are the batch's.
  std::vector<uint8_t> repetitions_;
  std::vector<uint8_t> definitions_;
  int64_t taken_ = 0;
  std::vector<uint8_t> of_lists_;
  std::vector<uint8_t> of_elements_;
};

}  // namespace

std::unique_ptr<ParquetListColumn> ParquetListColumn::Open(StoredChunk chunk,
                                                           const ArrowTypePtr& type,
                                                           std::vector<FieldLevels> path,
                                                           bool compact) {
  return NullIfLeftToArrow([&] {
    const parquet::ColumnDescriptor& leaf = chunk.column();
    LeaveToArrowUnless(leaf.max_definition_level() < kByteCodes &&
                       path.back().defined <= leaf.max_definition_level());
    const auto open = [&]<class Values>(Values values) -> std::unique_ptr<ParquetListColumn> {
      return std::make_unique<ListColumnOf<Values>>(std::move(chunk), std::move(path),
                                                    std::move(values));
    };
    return type ? WithPageValues(leaf, *type, CompactType(leaf, type), compact, open)
                : open(NoPageValues());
  });
}

}  // namespace parshall
