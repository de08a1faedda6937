#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "parshall/base/error.h"
#include "parshall/base/json_scanner.h"
#include "parshall/base/value.h"

namespace parshall {

/// One mapping of a suite. Numbers keep their digits, and every error names its place.
class Settings {
 public:
  /// Gives the start of a message about a part of the JSON text.
  using Locate = std::function<std::string(std::string_view part)>;

  /// An error that already names its place.
  struct Mistake : Error {
    explicit Mistake(const std::string& message) : Error(ErrorKind::kSuite, message) {}
  };

  Settings(const JsonValue& mapping, Locate locate);

  /// Throws for any other key.
  void AllowOnly(const std::vector<std::string>& keys, const std::string& owner) const;

  /// The keys, in the order in which they are written.
  std::vector<std::string> Keys() const;
  bool Has(std::string_view key) const { return Find(key) != nullptr; }
  bool Holds(std::string_view key, JsonKind kind) const;
  /// These throw if the key is missing or holds something else.
  std::string Text(std::string_view key);
  std::vector<std::string> Texts(std::string_view key);
  std::vector<JsonValue> List(std::string_view key);
  std::vector<Value> Scalars(std::string_view key);
  Settings Mapping(std::string_view key);
  std::string TextOrEmpty(std::string_view key) { return Has(key) ? Text(key) : ""; }
  /// NULL if the key is missing.
  Value Scalar(std::string_view key);
  /// A Scalar in which ":name" stands for a parameter's value. A duration is the text of its span.
  Value Bound(std::string_view key);
  /// As Text, or the text of the parameter that it names.
  std::string Span(std::string_view key);
  /// `params` must outlive this.
  void Use(const std::map<std::string, Value>& params) { params_ = &params; }
  bool NamesParam(std::string_view key) const;
  /// Whether it is the second of two words. A missing key means the first.
  bool Choice(std::string_view key, std::string_view first, std::string_view second);

  /// Throws with the place of the key if it is there, else at the mapping.
  [[noreturn]] void Fail(std::string_view key, const std::string& message) const;

 private:
  using Member = std::pair<std::string_view, JsonValue>;

  const Member* Find(std::string_view key) const;
  const JsonValue& Required(std::string_view key) const;
  Value ScalarOf(std::string_view key, const JsonValue& value) const;
  std::string TextOf(std::string_view key, const JsonValue& value) const;

  std::string_view text_;
  Locate locate_;
  const std::map<std::string, Value>* params_ = nullptr;
  JsonScanner scanner_;
  std::vector<Member> members_;
  std::map<std::string_view, size_t> positions_;
};

}  // namespace parshall
