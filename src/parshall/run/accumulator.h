#pragma once

#include <concepts>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <type_traits>
#include <utility>

#include "parshall/accumulate/tally.h"
#include "parshall/base/error.h"

namespace parshall {

/// The default merge: a + b, which for integers throws instead of wrapping.
struct CheckedSum {
  template <class T>
  T operator()(T a, const T& b) const {
    if constexpr (std::is_integral_v<T>) {
      if (__builtin_add_overflow(a, b, &a)) [[unlikely]] {
        throw Error(ErrorKind::kData, "an accumulator's sum does not fit its type");
      }
      return a;
    } else {
      return std::move(a) + b;
    }
  }
};

/// Counts what UDFs add, once for each successful action, whatever was retried. A Session makes it.
/// Copies are the same accumulator.
template <class T, class MergeFunction = CheckedSum>
class Accumulator {
 public:
  /// Inside a UDF it takes no lock. With no query running it changes the value at once.
  void Add(T value) const {
    if (internal::Delta* delta = state_->Open()) [[likely]] {
      return state_->Fold(static_cast<Added*>(delta)->value, std::move(value));
    }
    AddNow(std::move(value));
  }
  void Add() const
    requires std::is_arithmetic_v<T>
  {
    Add(T{1});
  }
  /// A fraction would be cut in silence.
  template <std::floating_point Real>
    requires std::is_integral_v<T>
  void Add(Real) const = delete;

  /// The zero and all that has been added since.
  T value() const { return Read(state_->value); }
  /// The zero and what the latest successful action that used it added.
  T last() const { return Read(state_->last); }

  void Reset() const {
    state_->RequireDriver("reset");
    const auto lock = internal::PublishLock();
    state_->value = state_->last = state_->zero;
  }

 private:
  friend class Session;

  /// It starts empty, so that a zero which is no identity still counts once.
  struct Added final : internal::Delta {
    std::optional<T> value;
  };

  struct State final : internal::Tally {
    State(std::string name, uint64_t session, const T& start, MergeFunction function)
        : Tally(std::move(name), session),
          zero(start),
          value(start),
          last(start),
          merge(std::move(function)) {}

    void Fold(std::optional<T>& into, T&& more) const {
      if (into) [[likely]] {
        *into = merge(std::move(*into), std::move(more));
      } else {
        into = std::move(more);
      }
    }

    std::unique_ptr<internal::Delta> Zero() const override { return std::make_unique<Added>(); }
    void Merge(internal::Delta& delta, internal::Delta& other) const override {
      std::optional<T>& more = static_cast<Added&>(other).value;
      if (more) Fold(static_cast<Added&>(delta).value, std::move(*more));
    }
    std::function<void()> Prepare(internal::Delta& total) override {
      const std::optional<T>& added = static_cast<Added&>(total).value;
      const auto plus = [&](const T& start) -> T {
        return added ? merge(T(start), T(*added)) : start;
      };
      return [this, sum = plus(value), alone = plus(zero)]() mutable {
        value = std::move(sum);
        last = std::move(alone);
      };
    }

    const T zero;
    T value;
    T last;
    const MergeFunction merge;
  };

  Accumulator(std::string name, uint64_t session, const T& zero, MergeFunction merge)
      : state_(std::make_shared<State>(std::move(name), session, zero, std::move(merge))) {}

  /// Out of line, so that Add is small enough to become part of a UDF's loop.
  [[gnu::noinline]] void AddNow(T value) const {
    const auto lock = internal::PublishLock();
    state_->value = state_->merge(T(state_->value), std::move(value));
  }

  T Read(const T& member) const {
    state_->RequireDriver("read");
    const auto lock = internal::PublishLock();
    return member;
  }

  internal::TallyHandle<State> state_;
};

}  // namespace parshall
