#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <utility>

#include "parshall/accumulate/tally.h"
#include "parshall/base/error.h"

namespace parshall {

/// One value for each partition. The last write wins, so a partition that is computed twice counts
/// once. Any thread may call any method. What a UDF adds arrives when its action succeeds.
///
/// Copies of this object, such as a lambda captures, are the same accumulator. Copy() makes
/// another.
template <class T>
class PartitionKeyedAccumulator {
 public:
  using Map = std::map<int64_t, T>;

  explicit PartitionKeyedAccumulator(std::string name = "partition-keyed")
      : state_(std::make_shared<State>(std::move(name))) {}

  /// Refuses a null pointer and an empty optional.
  void Add(int64_t partition, T value) const {
    if (partition < 0) throw Error(ErrorKind::kSuite, "a partition's number cannot be negative");
    if (IsNull(value)) throw Error(ErrorKind::kSuite, "a partition's value cannot be null");
    Map one;
    one.emplace(partition, std::move(value));
    Write(std::move(one));
  }
  /// The other's values win.
  void Merge(const PartitionKeyedAccumulator& other) const { Write(other.value()); }

  Map value() const {
    state_->RequireDriver("read");
    const std::scoped_lock lock(state_->mutex);
    return state_->values;
  }
  int64_t accumulated_num_partitions() const {
    state_->RequireDriver("read");
    const std::scoped_lock lock(state_->mutex);
    return std::ssize(state_->values);
  }
  bool is_zero() const { return accumulated_num_partitions() == 0; }

  /// `fold(result, value)` over the values, in the order of their partitions.
  template <class Result, class Fold>
  Result FoldValues(Result result, Fold fold) const {
    for (const auto& entry : value()) result = fold(std::move(result), entry.second);
    return result;
  }

  void Reset() const {
    state_->RequireDriver("reset");
    Map old;
    const std::scoped_lock lock(state_->mutex);
    old.swap(state_->values);
  }
  PartitionKeyedAccumulator Copy() const {
    PartitionKeyedAccumulator copy = CopyAndReset();
    copy.Merge(*this);
    return copy;
  }
  /// A new, empty one of the same name. This one is not changed.
  PartitionKeyedAccumulator CopyAndReset() const {
    return PartitionKeyedAccumulator(state_->name());
  }

 private:
  template <class>
  friend class Ledger;

  struct Written final : internal::Delta {
    Map values;
  };

  struct State final : internal::Tally {
    explicit State(std::string name) : Tally(std::move(name), 0) {}

    std::unique_ptr<internal::Delta> Zero() const override { return std::make_unique<Written>(); }
    void Merge(internal::Delta& delta, internal::Delta& other) const override {
      Overwrite(static_cast<Written&>(delta).values, static_cast<Written&>(other).values);
    }
    std::function<void()> Prepare(internal::Delta& total) override {
      return [this, &total] { Store(static_cast<Written&>(total).values); };
    }
    void Store(Map& newer) {
      const std::scoped_lock lock(mutex);
      Overwrite(values, newer);
    }

    std::mutex mutex;
    Map values;
  };

  /// Leaves the replaced values in `newer`, so that no destructor of a user's runs under the lock.
  static void Overwrite(Map& values, Map& newer) {
    values.merge(newer);
    for (auto& entry : newer) std::swap(values.find(entry.first)->second, entry.second);
  }

  static bool IsNull([[maybe_unused]] const T& value) {
    if constexpr (
        std::is_pointer_v<T> || requires { value.has_value(); } ||
        requires { typename T::element_type; }) {
      return !value;
    }
    return false;
  }

  void Write(Map newer) const {
    if (internal::Delta* delta = state_->Open()) {
      Overwrite(static_cast<Written*>(delta)->values, newer);
    } else {
      state_->Store(newer);
    }
  }

  internal::TallyHandle<State> state_;
};

}  // namespace parshall
