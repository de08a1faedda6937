#pragma once

// The members of an aggregator's buffer, found and turned into bytes with no help from its author.
// Not part of the API.

#include <cstdint>
#include <cstring>
#include <optional>
#include <ranges>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

#include "parshall/base/error.h"

namespace parshall::internal {

[[noreturn]] inline void DamagedBuffer() {
  throw Error(ErrorKind::kData, "a stored buffer does not fit its aggregator");
}

template <class T>
concept Record = std::is_class_v<T> && std::is_aggregate_v<T> && !std::ranges::range<T>;

struct AnyMember {
  template <class T>
  operator T&() const;  // NOLINT(google-explicit-constructor)
};

template <class T, class... Members>
constexpr size_t CountMembers() {
  if constexpr (requires { T(Members()..., AnyMember()); } || sizeof...(Members) == 0) {
    return CountMembers<T, Members..., AnyMember>();
  } else {
    return sizeof...(Members);
  }
}

/// Calls `visit` for each member of a plain struct, and for anything else once.
template <class T, class Visit>
void ForEachMember(T& value, Visit visit) {
  const auto each = [&](auto&... members) { (visit(members), ...); };
  if constexpr (!Record<std::remove_const_t<T>>) {
    visit(value);
  } else if constexpr (constexpr size_t kCount = CountMembers<std::remove_const_t<T>>();
                       kCount == 1) {
    auto& [a] = value;
    each(a);
  } else if constexpr (kCount == 2) {
    auto& [a, b] = value;
    each(a, b);
  } else if constexpr (kCount == 3) {
    auto& [a, b, c] = value;
    each(a, b, c);
  } else if constexpr (kCount == 4) {
    auto& [a, b, c, d] = value;
    each(a, b, c, d);
  } else if constexpr (kCount == 5) {
    auto& [a, b, c, d, e] = value;
    each(a, b, c, d, e);
  } else if constexpr (kCount == 6) {
    auto& [a, b, c, d, e, f] = value;
    each(a, b, c, d, e, f);
  } else if constexpr (kCount == 7) {
    auto& [a, b, c, d, e, f, g] = value;
    each(a, b, c, d, e, f, g);
  } else {
    static_assert(kCount == 8, "a buffer has at most 8 members; put some in a nested struct");
    auto& [a, b, c, d, e, f, g, h] = value;
    each(a, b, c, d, e, f, g, h);
  }
}

template <class T>
concept Flat = std::is_trivially_copyable_v<T>;

template <class T>
concept Pair = requires(T pair) { pair.first, pair.second; };

template <class T>
concept Optional = std::is_same_v<T, std::optional<typename T::value_type>>;

/// A vector or string of flat elements, which is copied in one go.
template <class T>
concept FlatRun = std::ranges::contiguous_range<T> && Flat<std::ranges::range_value_t<T>> &&
                  requires(T run) { run.resize(0); };

template <class T>
constexpr void RequireOwnedData() {
  static_assert(!std::is_pointer_v<T> && !std::ranges::borrowed_range<T>,
                "a buffer outlives the rows, so it cannot point at them: use std::string");
  if constexpr (requires { typename T::value_type; }) RequireOwnedData<typename T::value_type>();
  if constexpr (Pair<T>) {
    RequireOwnedData<std::remove_const_t<decltype(T::first)>>();
    RequireOwnedData<decltype(T::second)>();
  }
}

/// Little-endian bytes, with its size before a container's elements.
template <class T>
void WriteBytes(const T& value, std::string& bytes) {
  RequireOwnedData<T>();
  if constexpr (Flat<T>) {
    bytes.append(reinterpret_cast<const char*>(&value), sizeof(T));
  } else if constexpr (Pair<T>) {
    WriteBytes(value.first, bytes);
    WriteBytes(value.second, bytes);
  } else if constexpr (Optional<T>) {
    WriteBytes(value.has_value(), bytes);
    if (value) WriteBytes(*value, bytes);
  } else if constexpr (Record<T>) {
    ForEachMember(value, [&](const auto& member) { WriteBytes(member, bytes); });
  } else {
    static_assert(std::ranges::sized_range<T>,
                  "a buffer holds numbers, plain structs, optionals and standard containers");
    WriteBytes<uint64_t>(value.size(), bytes);
    if constexpr (FlatRun<T>) {
      bytes.append(reinterpret_cast<const char*>(value.data()), value.size() * sizeof(value[0]));
    } else if constexpr (requires { typename T::mapped_type; }) {
      // To Clang a pair with a const key is flat, padding and all, unlike the pair that is read.
      for (const auto& [key, mapped] : value) {
        WriteBytes(key, bytes);
        WriteBytes(mapped, bytes);
      }
    } else {
      for (const typename T::value_type& element : value) WriteBytes(element, bytes);
    }
  }
}

inline void ReadRaw(std::string_view& bytes, void* target, size_t size) {
  if (size > bytes.size()) DamagedBuffer();
  if (size > 0) std::memcpy(target, bytes.data(), size);
  bytes.remove_prefix(size);
}

template <class T>
void ReadBytes(std::string_view& bytes, T& value);

template <class T>
T Read(std::string_view& bytes) {
  T value{};
  ReadBytes(bytes, value);
  return value;
}

template <class T>
std::string BytesOf(const T& value) {
  std::string bytes;
  WriteBytes(value, bytes);
  return bytes;
}

template <class T>
T FromBytes(std::string_view bytes) {
  return Read<T>(bytes);
}

template <class T>
void ReadElements(std::string_view& bytes, uint64_t count, T& container) {
  if (count > bytes.size()) DamagedBuffer();
  if constexpr (FlatRun<T>) {
    container.resize(count);
    ReadRaw(bytes, container.data(), count * sizeof(container[0]));
  } else if constexpr (requires { container.clear(); }) {
    for (container.clear(); count > 0; --count) {
      if constexpr (requires { typename T::mapped_type; }) {
        container.insert(Read<std::pair<typename T::key_type, typename T::mapped_type>>(bytes));
      } else {
        container.insert(container.end(), Read<typename T::value_type>(bytes));
      }
    }
  } else {
    for (auto& element : container) ReadBytes(bytes, element);
  }
}

template <class T>
void ReadBytes(std::string_view& bytes, T& value) {
  if constexpr (std::is_same_v<T, bool>) {
    value = Read<uint8_t>(bytes) != 0;
  } else if constexpr (Flat<T>) {
    ReadRaw(bytes, &value, sizeof(T));
  } else if constexpr (Pair<T>) {
    ReadBytes(bytes, value.first);
    ReadBytes(bytes, value.second);
  } else if constexpr (Optional<T>) {
    value = Read<bool>(bytes) ? T(Read<typename T::value_type>(bytes)) : T();
  } else if constexpr (Record<T>) {
    ForEachMember(value, [&](auto& member) { ReadBytes(bytes, member); });
  } else {
    ReadElements(bytes, Read<uint64_t>(bytes), value);
  }
}

/// Roughly the memory that a value holds outside itself. One element stands for all.
template <class T>
int64_t HeapBytes(const T& value) {
  constexpr int64_t kNodeBytes = 40;
  int64_t bytes = 0;
  if constexpr (Flat<T>) {
  } else if constexpr (Pair<T>) {
    bytes = HeapBytes(value.first) + HeapBytes(value.second);
  } else if constexpr (Optional<T>) {
    bytes = value ? HeapBytes(*value) : 0;
  } else if constexpr (Record<T>) {
    ForEachMember(value, [&](const auto& member) { bytes += HeapBytes(member); });
  } else if (!value.empty()) {
    const typename T::value_type& first = *value.begin();
    const int64_t each = int64_t{sizeof(first)} + HeapBytes(first);
    bytes = std::ssize(value) * (std::ranges::random_access_range<T> ? each : each + kNodeBytes);
  }
  return bytes;
}

}  // namespace parshall::internal
