#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <utility>

#include "parshall/aggregate/group/key_store.h"

namespace parshall {

/// One text for a key within its group, from the KeyBytes of each.
std::string KeyIdentity(std::string_view group, std::string_view key);

/// The identities of the keys whose rows fail. They go to disk past the memory limit.
class FailingKeys {
 public:
  /// The store is of binary keys.
  explicit FailingKeys(std::shared_ptr<KeyStore> store) : share_(std::move(store)) {}

  void Add(std::string_view identity);
  void Merge(const FailingKeys& other);

  /// Whether a KeyTest of them all would keep within the memory limit.
  bool FitInMemory() const;
  std::string ToBytes() const;
  static void ForEachIn(std::string_view bytes, const std::function<void(std::string_view)>& visit);
  /// All the identities, in batches of one column.
  const KeyShare& Batches();

 private:
  /// Keys as ToBytes gives them. They go on together, so that no bucket gets crumbs.
  std::string waiting_;
  KeyShare share_;
  int64_t bytes_ = 0;
};

}  // namespace parshall
