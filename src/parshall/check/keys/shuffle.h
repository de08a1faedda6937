#pragma once

#include <deque>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "parshall/aggregate/group/exchange.h"
#include "parshall/run/partial.h"

namespace parshall {

/// Takes the keys out of a partial, in parcels for other processes. All the rows of a key are in
/// parcels of one bucket, whichever process made them.
class KeyParcels {
 public:
  KeyParcels(const ScanPlan& plan, Partial& partial);

  /// The bucket and the parcel.
  std::optional<std::pair<int, std::string>> Next();

 private:
  struct Bucket {
    size_t measure;
    int number;
    Exchange::Part part;
    size_t next_batch = 0;
  };

  std::deque<Bucket> buckets_;
};

/// The partial is of a plan like that of the parcel.
void AddParcel(std::string_view parcel, Partial& partial);

}  // namespace parshall
