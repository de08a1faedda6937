#pragma once

// The values of a chunk's pages, plain or coded, apart from the levels that say whose they are.

#include <algorithm>
#include <optional>
#include <utility>

#include "parshall/source/parquet/runs.h"
#include "parshall/source/parquet/values.h"

namespace parshall {

template <class Values>
class PageValues {
 public:
  /// Codes are kept if the dictionary has at most `most_entries`.
  PageValues(ArrowTypePtr type, Values values, int64_t most_entries)
      : type_(std::move(type)), most_entries_(most_entries), values_(std::move(values)) {}

  const ArrayPtr& dictionary() const { return dictionary_; }

  /// Of a chunk's first page. False if that is no dictionary.
  bool ReadDictionary(ParquetPage page) {
    if (page.holds != ParquetPage::Holds::kDictionary) return false;
    LeaveToArrowUnless(page.count <= std::ssize(page.values));
    values_.Start(page.count);
    if (page.count > 0) values_.AddPlain(&page.values, page.count);
    dictionary_ = values_.Finish(type_, {.rows = page.count, .present = page.count});
    coded_type_ = arrow::dictionary(arrow::int32(), type_);
    return true;
  }

  void Enter(const ParquetPage& page) {
    page_ = page;
    LeaveToArrowUnless(page_.holds != ParquetPage::Holds::kDictionary);
    LeaveToArrowUnless(dictionary_ || page_.holds != ParquetPage::Holds::kCodes);
    // The first byte is the codes' width. A page of nulls may lack even that.
    const bool has_codes = page_.holds == ParquetPage::Holds::kCodes && !page_.values.empty();
    codes_ = has_codes ? ParquetRuns(page_.values.subspan(1), page_.values[0]) : ParquetRuns();
  }

  /// A batch of more values than `likely` has to be copied as it grows.
  void StartBatch(int64_t likely) {
    room_ = likely;
    added_ = coded_ = 0;
    waiting_ = RoomFor<uint32_t>(room_);
    values_.Start(room_);
  }

  /// The next values of the page, which `pages` gave last.
  void Add(int64_t count, ParquetPages& pages) {
    if (count == 0) return;
    added_ += count;
    if (added_ > room_) {
      room_ = 2 * added_;
      waiting_ = WithRoomFor<uint32_t>(waiting_, coded_, room_);
      values_.Grow(room_);
    }
    if (page_.holds == ParquetPage::Holds::kCodes) {
      LeaveToArrowUnless(codes_.ReadNumbers(count, ItemsOf<uint32_t>(waiting_) + coded_) <
                         dictionary_->length);
      coded_ += count;
      if (dictionary_->length > most_entries_) LookUp();
      return;
    }
    LookUp();
    try {
      values_.AddPlain(&page_.values, count);
    } catch (const LeftToArrow&) {
      page_.values = pages.WithRest(page_.values);
      values_.AddPlain(&page_.values, count);
    }
  }

  ArrayPtr Finish(const Validity& own) {
    LeaveToArrowUnless(own.present == added_);
    if (coded_ == 0 || coded_ < added_) {
      LookUp();
      return values_.Finish(type_, own);
    }
    ItemsOf<uint32_t>(waiting_)[coded_] = 0;
    ArrayPtr array = own.Array(coded_type_, {own.Spread<uint32_t>(std::move(waiting_))});
    array->dictionary = dictionary_;
    return array;
  }

 private:
  void LookUp() {
    const auto count = static_cast<size_t>(std::exchange(coded_, 0));
    if (count > 0) values_.AddEntries(*dictionary_, {ItemsOf<uint32_t>(waiting_), count});
  }

  ArrowTypePtr type_;
  int64_t most_entries_;
  ArrayPtr dictionary_;
  ArrowTypePtr coded_type_;
  /// Its values are those that are left.
  ParquetPage page_;
  ParquetRuns codes_;
  Values values_;

  int64_t room_ = 0;
  int64_t added_ = 0;
  /// Codes wait here, as they can be kept if no page of the batch is plain.
  SharedBuffer waiting_;
  int64_t coded_ = 0;
};

/// Calls `visit` with the PageValues of a leaf that Arrow reads as `type`, whose CompactType is
/// `own`. It leaves the leaf to Arrow where that would not do. See ParquetColumn::Open for
/// `compact`.
template <class Visit>
auto WithPageValues(const parquet::ColumnDescriptor& leaf, const arrow::DataType& type,
                    const ArrowTypePtr& own, bool compact, Visit visit) {
  const bool is_text = leaf.physical_type() == parquet::Type::BYTE_ARRAY;
  LeaveToArrowUnless(own && (is_text || compact || own->Equals(type)));
  // With more numbers than this, looking a verdict up costs more than the test does.
  constexpr int64_t kFewNumbers = 4096;
  const int64_t most_entries = is_text ? INT64_MAX : compact ? kFewNumbers : 0;
  return WithValuesOf(leaf, *own, [&]<class Values>(Values values) {
    return visit(PageValues<Values>(own, std::move(values), most_entries));
  });
}

}  // namespace parshall
