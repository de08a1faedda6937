#include "parshall/profile/suggest/suite.h"

#include <algorithm>
#include <set>

#include "parshall/base/json_scanner.h"
#include "parshall/base/json_text.h"
#include "parshall/base/strings.h"
#include "parshall/check/plan/prepared_run.h"
#include "parshall/profile/plan.h"
#include "parshall/profile/suggest/null_values.h"
#include "parshall/profile/suggest/rules.h"
#include "parshall/source/opener.h"

namespace parshall {
namespace {

constexpr size_t kLineWidth = 100;

std::string CheckInJson(const SuggestedCheck& check) {
  std::string json = Concat(R"({"check": ")", check.name, "\"");
  for (const auto& [key, value] : check.settings) json += Concat(", \"", key, "\": ", value);
  return json + "}";
}

/// Broken after commas outside quotes, where it is too long.
std::vector<std::string> YamlLines(const SuggestedCheck& check) {
  std::string yaml = "- {check: " + check.name;
  for (const auto& [key, value] : check.settings) yaml += Concat(", ", key, ": ", value);
  yaml += '}';
  std::vector<std::string> lines(1);
  size_t start = 0;
  bool quoted = false;
  for (size_t at = 0; at < yaml.size(); ++at) {
    quoted ^= yaml[at] == '"';
    at += yaml[at] == '\\' ? 1 : 0;
    if (quoted || (yaml[at] != ',' && at + 1 < yaml.size())) continue;
    const std::string item = yaml.substr(start, at + 1 - start);
    if (start > 0 && lines.back().size() + item.size() + 2 > kLineWidth) lines.emplace_back("  ");
    lines.back() += item;
    start = at + 1;
  }
  return lines;
}

/// A comment holds users' text, which must not end its line or upset a YAML reader.
std::string Comment(std::string_view text) {
  const std::string json = JsonString(text);
  std::string comment = "# ";
  for (size_t at = 1; at + 1 < json.size(); ++at) {
    at += json[at] == '\\' && (json[at + 1] == '"' || json[at + 1] == '\\') ? 1 : 0;
    comment += json[at];
  }
  return comment + "\n";
}

/// `source` is the JSON of the settings that were not given, but are suggested.
void Try(std::vector<Section>& sections, const std::string& source,
         const internal::TrySuite& try_suite) {
  std::vector<SuggestedCheck*> uncertain;
  std::vector<std::string> checks;
  for (Section& section : sections) {
    for (SuggestedCheck& check : section.checks) {
      if (check.confidence == Confidence::kCertain) continue;
      uncertain.push_back(&check);
      checks.push_back(CheckInJson(check));
    }
  }
  if (uncertain.empty()) return;
  const auto failures = try_suite(
      Concat(R"({"version": 1, )", source.empty() ? "" : Concat(R"("source": {)", source, "}, "),
             R"("checks": [)", Join(checks, ","), "]}"));
  for (size_t i = 0; i < uncertain.size(); ++i) {
    if (failures && !failures->at(i).empty()) {
      uncertain[i]->objection = "Left out, as this data does not pass it: " + failures->at(i);
    } else if (!failures && uncertain[i]->confidence == Confidence::kPossible) {
      uncertain[i]->objection = "Left out, as the data could not be read again to make sure of it.";
    }
  }
}

void KeepOneReading(Section& section) {
  std::set<int> refuted;
  int last = 0;
  for (const SuggestedCheck& check : section.checks) {
    if (!check.objection.empty()) refuted.insert(check.reading);
    last = std::max(last, check.reading);
  }
  const auto first = std::ranges::find_if(section.checks, [&](const SuggestedCheck& check) {
    return check.reading > 0 && !refuted.contains(check.reading);
  });
  const int kept = first != section.checks.end() ? first->reading : last;
  std::erase_if(section.checks, [&](const SuggestedCheck& check) {
    return check.reading > 0 && check.reading != kept;
  });
}

bool GivesNullValues(std::string_view settings) {
  bool found = false;
  JsonScanner().Scan(settings, JsonKind::kObject, [&](std::string_view key, const JsonValue&) {
    found |= key == "null_values";
  });
  return found;
}

std::string NullValuesInJson(const NullValues& nulls) {
  std::vector<std::string> texts(nulls.texts.size());
  std::ranges::transform(nulls.texts, texts.begin(), JsonString);
  return texts.empty() ? "" : R"("null_values": )" + ListInJson(texts);
}

std::string SourceBlock(std::string_view settings, const NullValues& nulls) {
  constexpr size_t kListed = 3;
  if (nulls.texts.empty()) return settings.empty() ? "" : Concat("source: ", settings, "\n");
  std::string yaml = Comment("The data seems to write missing values as these null_values.");
  if (!nulls.text_columns.empty()) {
    std::vector<std::string> names(std::min(nulls.text_columns.size(), kListed));
    std::transform(nulls.text_columns.begin(), nulls.text_columns.begin() + std::ssize(names),
                   names.begin(), Quoted);
    yaml += Comment(Concat("Make sure that they are no real values of ", Join(names, ", "),
                           nulls.text_columns.size() > kListed ? " and other text." : "."));
  }
  settings = Trim(settings);
  const std::string_view given =
      settings.empty() ? "" : Trim(settings.substr(1, settings.size() - 2));
  return Concat(yaml, "source: {", given, given.empty() ? "" : ", ", NullValuesInJson(nulls),
                "}\n");
}

std::string YamlOf(const Section& section) {
  std::string yaml = "  " + Comment(section.heading);
  for (const SuggestedCheck& check : section.checks) {
    for (const std::string& remark : {check.remark, check.objection}) {
      if (!remark.empty()) yaml += "  " + Comment(remark);
    }
    for (const std::string& line : YamlLines(check)) {
      yaml += Concat(check.objection.empty() ? "  " : "  # ", line, "\n");
    }
  }
  return yaml;
}

}  // namespace

std::string internal::SuggestSuite(ProfileWithPlaceholders profile, Timestamp now,
                                   std::string_view settings, const TrySuite& try_suite) {
  const NullValues nulls = GivesNullValues(settings) ? NullValues() : AdoptNullValues(profile);
  std::vector<Section> sections = SuggestChecks(profile, now);
  Try(sections, NullValuesInJson(nulls), try_suite);
  std::ranges::for_each(sections, KeepOneReading);
  std::string yaml =
      Comment(Concat("A starter suite from `parshall suggest`, which saw ",
                     Counted(profile.rows, "row"), ".")) +
      Comment(
          "It describes that data, faults included, and leaves room for more of the same kind.") +
      Comment(
          "A bound that was only observed is a warning, and one that nature sets is critical.") +
      Comment("Tighten it with what you know, then run: parshall check THIS_FILE DATA");
  for (const std::string& note : profile.notes) yaml += Comment("Note: " + note);
  if (profile.rows == 0) yaml += "allow_empty: true\n";
  std::vector<std::string> parts;
  parts.reserve(sections.size());
  for (const Section& section : sections) parts.push_back(YamlOf(section));
  return Concat(yaml, "version: 1\n", SourceBlock(settings, nulls), "checks:\n", Join(parts, "\n"));
}

std::string SuggestSuite(const Data& data, const RunOptions& options) {
  const ProfileWithPlaceholders profile = internal::ProfileOn(nullptr, data, options);
  const std::string settings = data.opener().settings();
  const auto try_suite = [&](const std::string& json) -> std::optional<std::vector<std::string>> {
    Suite suite = Suite::FromJson(json);
    if (!settings.empty()) suite.ReadWith(settings);
    Report report;
    try {
      report = Run(suite, data, options);
    } catch (const Error&) {
      // Files have just been read in full, so theirs is a new fault. A stream may be spent.
      if (!data.opener().is_stream()) throw;
    }
    if (report.rows != profile.rows) return std::nullopt;
    std::vector<std::string> failures;
    failures.reserve(report.checks.size());
    for (const CheckResult& result : report.checks) {
      failures.push_back(result.status == Status::kPassed ? "" : result.message);
    }
    return failures;
  };
  return internal::SuggestSuite(profile, Timestamp{PlanSettings(options).now}, settings, try_suite);
}

}  // namespace parshall
