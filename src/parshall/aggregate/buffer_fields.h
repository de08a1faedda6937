#pragma once

// A buffer as Arrow data: a struct with one field for each member.

#include <arrow/type_fwd.h>

#include <cstdint>
#include <cstring>
#include <memory>
#include <string>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

#include "parshall/base/error.h"

namespace parshall {

/// Becomes an int64, a double, a binary or a list of binaries.
using FieldValue = std::variant<int64_t, double, std::string, std::vector<std::string>>;
using BufferFields = std::vector<std::pair<std::string, FieldValue>>;

/// A struct array of one row, and back.
std::shared_ptr<arrow::Array> FieldsToArrow(const BufferFields& fields);
BufferFields FieldsFromArrow(const arrow::Array& array);

[[noreturn]] inline void DamagedBuffer() {
  throw Error(ErrorKind::kData, "a stored buffer does not fit its aggregator");
}

namespace internal {

template <class T>
concept Flat = std::is_trivially_copyable_v<T>;

/// Anything but a plain number is stored as its little-endian bytes.
template <class T>
auto Encode(const T& member) {
  if constexpr (std::is_same_v<T, int64_t> || std::is_same_v<T, double>) {
    return member;
  } else if constexpr (Flat<T>) {
    return std::string(reinterpret_cast<const char*>(&member), sizeof(T));
  } else if constexpr (Flat<typename T::value_type>) {
    return std::string(reinterpret_cast<const char*>(member.data()),
                       member.size() * sizeof(typename T::value_type));
  } else {
    std::vector<std::string> parts;
    parts.reserve(member.size());
    for (const auto& part : member) parts.push_back(Encode(part));
    return parts;
  }
}

template <class T, class Stored>
void Restore(const Stored& stored, T& member) {
  if constexpr (std::is_same_v<T, Stored>) {
    member = stored;
  } else if constexpr (Flat<T>) {
    if (stored.size() != sizeof(T)) DamagedBuffer();
    std::memcpy(&member, stored.data(), sizeof(T));
  } else if constexpr (Flat<typename T::value_type>) {
    if (stored.size() % sizeof(typename T::value_type) != 0) DamagedBuffer();
    member.resize(stored.size() / sizeof(typename T::value_type));
    if (!stored.empty()) std::memcpy(member.data(), stored.data(), stored.size());
  } else {
    member.resize(stored.size());
    for (size_t i = 0; i < stored.size(); ++i) Restore(stored[i], member[i]);
  }
}

}  // namespace internal

/// `State::Fields(visit)` calls `visit(name, member)` for each member.
template <class State>
BufferFields SaveFields(State state) {
  BufferFields fields;
  state.Fields([&](const char* name, const auto& member) {
    fields.emplace_back(name, internal::Encode(member));
  });
  return fields;
}

template <class State>
State LoadFields(const BufferFields& fields) {
  State state;
  size_t next = 0;
  state.Fields([&](const char* name, auto& member) {
    if (next == fields.size() || fields[next].first != name) DamagedBuffer();
    const auto* stored = std::get_if<decltype(internal::Encode(member))>(&fields[next++].second);
    if (stored == nullptr) DamagedBuffer();
    internal::Restore(*stored, member);
  });
  return state;
}

}  // namespace parshall
