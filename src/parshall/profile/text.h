#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "parshall/aggregate/functions/distinct_sketch.h"
#include "parshall/aggregate/kept_text.h"
#include "parshall/profile/frequent.h"
#include "parshall/types/vector.h"

namespace parshall {

struct LengthBuffer {
  int64_t count = 0;
  int64_t least = INT64_MAX;
  int64_t most = 0;
  int64_t total = 0;

  void Add(int64_t length, int64_t times) { Merge({times, length, length, length * times}); }
  void Merge(const LengthBuffer& other) {
    *this = {count + other.count, std::min(least, other.least), std::max(most, other.most),
             total + other.total};
  }
};

/// Finds the distinct texts of one batch, so that the rest of the work is done once for each.
class DistinctTexts {
 public:
  /// Makes room for this many calls of Add.
  explicit DistinctTexts(int64_t most);
  /// The distinct texts of the valid rows.
  static DistinctTexts Of(const Vector& texts);

  void Add(Text text, int64_t times);

  std::span<const Repeated<Text>> values() const { return values_; }
  std::span<const uint64_t> hashes() const { return hashes_; }
  int64_t rows() const { return rows_; }

 private:
  std::vector<Repeated<Text>> values_;
  std::vector<uint64_t> hashes_;
  /// An open-addressed table of positions, counted from 1.
  std::vector<uint32_t> slots_;
  int64_t rows_ = 0;
};

/// What a profile keeps of strings and binaries. Texts are in the form that Kept gives.
struct TextBuffer {
  FrequentValues<std::string> frequent;
  DistinctState distinct;
  LengthBuffer lengths;
  std::string least;
  std::string most;
  /// For each byte, whether some text has it.
  std::array<bool, 256> alphabet{};
  /// Whether some text is no email address.
  bool not_emails = false;

  void Add(const DistinctTexts& texts, bool binary);
  void Merge(const TextBuffer& other);

  /// A pattern that all the texts match, or nothing if they are neither codes nor email addresses.
  std::string Pattern() const;
};

}  // namespace parshall
