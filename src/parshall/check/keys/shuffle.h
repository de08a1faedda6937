#pragma once

#include <deque>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "parshall/aggregate/group/exchange.h"
#include "parshall/run/partial.h"

namespace parshall {

/// Takes the keys out of a partial, in blocks for other processes. All the rows of a key are in
/// blocks of one bucket, whichever process made them.
class KeyBlocks {
 public:
  KeyBlocks(const ScanPlan& plan, Partial& partial);

  /// The next block with its bucket's number, or nothing at the end.
  std::optional<std::pair<int, std::string>> Next();

 private:
  struct Bucket {
    size_t measure;
    int number;
    Exchange::KeyRange range;
    size_t next_batch = 0;
  };

  std::deque<Bucket> buckets_;
};

/// The partial is of a plan like that of the block.
void AddKeyBlock(std::string_view block, Partial& partial);

}  // namespace parshall
