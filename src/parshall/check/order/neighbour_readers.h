#pragma once

// Equal rows get equal verdicts, whatever order they came in, so that a row's values are enough to
// find it again for a quarantine.

#include <cstdint>
#include <initializer_list>
#include <span>
#include <string>

#include "parshall/check/keys/summary.h"
#include "parshall/check/order/sorted_measure.h"

namespace parshall {

/// Counts the verdicts on rows of two fields.
template <class Field>
class VerdictReader : public FindingReader<SortRow<Field, 2>, KeyTotals> {
 public:
  using FindingReader<SortRow<Field, 2>, KeyTotals>::FindingReader;

  void Begin(int64_t key, int64_t rows, int64_t null_rows) final {
    key_ = key;
    failed_ = 0;
    is_first_ = true;
    this->TotalsOf(key) += {.rows = rows, .null_rows = null_rows};
  }
  void End() final { this->TotalsOf(key_).failed_rows += failed_; }

 protected:
  /// True once for each key.
  bool IsFirst() { return std::exchange(is_first_, false); }

  /// A sample's details are the row's fields, and then those of `cause`.
  void Fail(Field first, Field second, std::initializer_list<Field> cause) {
    const bool is_sample = failed_++ < this->spec().samples;
    if (!is_sample && !this->spec().keep_failing) return;
    FailingKey sample{.key = this->NameOf(key_),
                      .details = {FieldBytes(first), FieldBytes(second)}};
    if (this->spec().keep_failing) {
      this->found().failing.Add(
          KeyIdentity(sample.key, Concat("=", sample.details[0], sample.details[1])));
    }
    if (!is_sample || !this->found().samples.Admits(0, 0, sample.key)) return;
    for (const Field field : cause) sample.details.push_back(FieldBytes(field));
    this->found().samples.Offer(std::move(sample));
  }

 private:
  int64_t key_ = 0;
  int64_t failed_ = 0;
  bool is_first_ = true;
};

/// A row is its place in the order, and its value. Rows of one place are each held against the
/// greatest value of the place before, which is their cause.
template <class Field>
class RisingReader final : public VerdictReader<Field> {
 public:
  RisingReader(const KeySpec& spec, bool strict, KeySummary* found)
      : VerdictReader<Field>(spec, found), strict_(strict) {}

  void Take(std::span<const SortRow<Field, 2>> rows) override {
    for (const auto& [place, value] : rows) {
      bool repeats = false;
      if (this->IsFirst()) {
        has_before_ = false;
      } else if (place != last_[0]) {
        has_before_ = true;
        before_ = last_;
      } else {
        repeats = strict_ && value == last_[1];
      }
      const bool falls = has_before_ && (strict_ ? value <= before_[1] : value < before_[1]);
      if (falls) {
        this->Fail(place, value, {before_[0], before_[1]});
      } else if (repeats) {
        // In any order one of them is not above the other, and nothing tells which.
        for (int i = last_failed_ ? 1 : 2; i > 0; --i) this->Fail(place, value, {place, value});
      }
      last_failed_ = falls || repeats;
      last_[0] = place;
      last_[1] = value;
    }
  }

 private:
  bool strict_;
  std::array<Owned<Field>, 2> last_{};
  bool last_failed_ = false;
  std::array<Owned<Field>, 2> before_{};
  bool has_before_ = false;
};

/// A row is a range's start and its end. The cause is a range that it overlaps, or nothing if it
/// ends before it starts.
template <class Field>
class OverlapReader final : public VerdictReader<Field> {
 public:
  using VerdictReader<Field>::VerdictReader;

  void Take(std::span<const SortRow<Field, 2>> rows) override {
    for (const auto& [start, end] : rows) {
      if (end < start) this->Fail(start, end, {});
      if (end <= start) continue;
      const bool is_first = this->IsFirst();
      const bool overlaps = !is_first && start < latest_[1];
      if (overlaps) {
        if (!std::exchange(latest_failed_, true)) this->Fail(latest_[0], latest_[1], {start, end});
        this->Fail(start, end, {latest_[0], latest_[1]});
      }
      if (!is_first && end <= latest_[1]) continue;
      latest_[0] = start;
      latest_[1] = end;
      latest_failed_ = overlaps;
    }
  }

 private:
  /// The range that ends last. Any other that reaches the next start overlaps it, and has failed.
  std::array<Owned<Field>, 2> latest_{};
  bool latest_failed_ = false;
};

}  // namespace parshall
