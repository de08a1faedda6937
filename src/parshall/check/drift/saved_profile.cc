#include "parshall/check/drift/saved_profile.h"

#include <arrow/buffer.h>
#include <arrow/filesystem/filesystem.h>
#include <arrow/io/interfaces.h>

#include <algorithm>
#include <map>

#include "parshall/aggregate/order_key.h"
#include "parshall/base/error.h"
#include "parshall/base/json_scanner.h"
#include "parshall/base/strings.h"
#include "parshall/io/file_system.h"
#include "parshall/source/opener.h"
#include "parshall/types/text_traits.h"

namespace parshall {
namespace {

void RequireSound(bool is_sound) {
  if (!is_sound) TypeError("it is damaged, or is not the JSON that parshall profile writes");
}

/// Its views last as long as it does.
class ProfileReader {
 public:
  using Members = std::map<std::string_view, JsonValue>;

  Members Object(std::string_view text) {
    Members members;
    RequireSound(scanner_.Scan(text, JsonKind::kObject,
                               [&](auto key, const JsonValue& value) { members[key] = value; }));
    return members;
  }

  std::vector<std::string_view> Array(std::string_view text) {
    std::vector<std::string_view> items;
    RequireSound(scanner_.Scan(text, JsonKind::kArray,
                               [&](auto, const JsonValue& value) { items.push_back(value.text); }));
    return items;
  }

 private:
  JsonScanner scanner_;
};

template <class T>
T Sound(std::optional<T> parsed) {
  RequireSound(parsed.has_value());
  return *parsed;
}

Type ProfiledType(std::string_view name) {
  if (name.starts_with("decimal(") && name.ends_with(')')) {
    const size_t start = name.find(',') + 1;
    const int64_t scale = Sound(ParseInteger(name.substr(start, name.size() - start - 1)));
    RequireSound(scale >= 0 && scale <= kMaxDigits);
    return Type::Decimal(kMaxDigits, static_cast<int>(scale));
  }
  for (int kind = 0; kind <= static_cast<int>(Kind::kTimeInterval); ++kind) {
    if (Type type(static_cast<Kind>(kind)); type.ToString() == name) return type;
  }
  TypeError(Concat("there is no distribution for a column of the type ", Quoted(name)));
}

Int128 ProfiledKey(std::string_view text, const Type& type) {
  if (!type.is_floating())
    return Sound(ExactNumber::Parse(text)).Scaled(type.scale, Rounding::kHalfEven);
  const double real = Sound(ParseDouble(text));
  return OrderKey(type.is(Kind::kFloat) ? static_cast<float>(real) : real);
}

/// Its members may have been sorted or indented since it was written.
bool BeginsAsProfile(std::string_view head) {
  std::string dense(head);
  std::erase_if(dense, [](char c) { return c == ' ' || c == '\n' || c == '\r' || c == '\t'; });
  const auto has = [&](std::string_view part) { return dense.find(part) != std::string::npos; };
  if (dense.starts_with(R"({"columns":[{)")) return has(R"("misfit_examples":[)");
  return dense.starts_with(R"({"rows":)") && has(R"(,"notes":[)") &&
         has(R"(],"columns":[{"name":)") && has(R"("misfit_examples":[)");
}

}  // namespace

std::shared_ptr<const SavedProfile> SavedProfile::Of(const std::string& json) {
  // While a reading is in use its text is alive, so no other text can have that address.
  thread_local std::weak_ptr<const SavedProfile> latest;
  std::shared_ptr<const SavedProfile> profile = latest.lock();
  if (!profile || profile->json_.data() != json.data())
    latest = profile = std::make_shared<const SavedProfile>(json);
  return profile;
}

SavedProfile::SavedProfile(std::string_view json) : json_(json) {
  ProfileReader reader;
  const JsonValue columns = reader.Object(json)["columns"];
  RequireSound(columns.kind == JsonKind::kArray);
  JsonScanner scanner;
  scanner.Scan(columns.text, JsonKind::kArray, [&](auto, const JsonValue& column) {
    RequireSound(column.kind == JsonKind::kObject);
    names_.push_back({std::string(reader.Object(column.text)["name"].text), {}});
    columns_.push_back(column.text);
  });
}

Distribution SavedProfile::DistributionOf(const std::string& column) const {
  const std::optional<int> index = FindField(names_, column);
  if (!index)
    TypeError(Concat("there is no column ", Quoted(column), Suggestion(column, Names(names_))));
  ProfileReader reader;
  ProfileReader::Members fields = reader.Object(columns_[*index]);
  Distribution found{.type = ProfiledType(fields["type"].text)};
  if (fields["guessed"].text == "true") found.type = Guessed(found.type);
  if (!fields.contains("distribution")) {
    TypeError("there are no distributions, as an earlier release wrote it; profile the data again");
  }
  if (const int64_t misfits = Sound(ParseInteger(fields["misfits"].text)); misfits > 0) {
    TypeError(Concat(Quoted(column), " has ", Counted(misfits, "cell"), " that did not fit its ",
                     "type; profile the data again with the source setting null_values or types"));
  }
  if (fields["distribution"].kind == JsonKind::kNull) {
    TypeError(Concat(Quoted(column), " has over 1,000 categories, which a profile does not keep; ",
                     "give the table itself as the ref"));
  }
  ProfileReader::Members kept = reader.Object(fields["distribution"].text);
  const std::vector<std::string_view> values = reader.Array(kept["values"].text);
  const std::vector<std::string_view> counts = reader.Array(kept["counts"].text);
  found.error = Sound(ParseDouble(kept["error"].text));
  RequireSound(values.size() == counts.size() && found.error >= 0 && found.error <= 1);
  for (size_t i = 0; i < values.size(); ++i) {
    const int64_t rows = Sound(ParseInteger(counts[i]));
    RequireSound(rows > 0 && rows <= INT64_MAX - found.count);
    if (HasOrder(found.type)) {
      const Int128 key = ProfiledKey(values[i], found.type);
      const bool fits = found.type.is(Kind::kDecimal) || key == static_cast<int64_t>(key);
      RequireSound(fits && (found.points.empty() || found.points.back().key <= key));
      found.Add(key, rows);
    } else {
      found.categories[std::string(values[i])] += rows;
      found.count += rows;
    }
  }
  RequireSound(found.count == ParseInteger(fields["count"].text));
  return found;
}

std::optional<std::string> ReadIfProfile(const Data& ref) try {
  const std::vector<std::string> paths = ref.opener().paths();
  if (paths.size() != 1 || ref.opener().is_stream()) return std::nullopt;
  const std::string& path = paths[0];
  // Enough for the notes, or for a first column whose members are sorted.
  constexpr int64_t kHeadBytes = 1 << 19;
  const Location place = Locate(path);
  const arrow::Result<arrow::fs::FileInfo> info = place.system->GetFileInfo(place.path);
  // What is wrong with the path is said when it is opened as a table.
  if (!info.ok() || !info->IsFile() || info->size() <= 0) return std::nullopt;
  const auto file = UnwrapIo(place.system->OpenInputFile(*info), path);
  const auto read = [&](int64_t bytes) {
    return UnwrapIo(file->ReadAt(0, std::min(bytes, info->size())), path)->ToString();
  };
  if (!BeginsAsProfile(read(kHeadBytes))) return std::nullopt;
  return read(info->size());
} catch (const Error&) {
  return std::nullopt;  // Opened as a table, it fails again, and only for the checks that name it.
}

}  // namespace parshall
