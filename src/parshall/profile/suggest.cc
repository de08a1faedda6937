#include "parshall/profile/suggest.h"

#include "parshall/base/json_text.h"
#include "parshall/base/strings.h"
#include "parshall/check/plan/prepared_run.h"
#include "parshall/profile/suggest_rules.h"
#include "parshall/source/opener.h"

namespace parshall {
namespace {

constexpr size_t kLineWidth = 100;

std::string JsonOf(const SuggestedCheck& check) {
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

void Try(std::vector<Section>& sections, const internal::TrySuite& try_suite) {
  std::vector<SuggestedCheck*> uncertain;
  std::vector<std::string> checks;
  for (Section& section : sections) {
    for (SuggestedCheck& check : section.checks) {
      if (check.confidence == Confidence::kCertain) continue;
      uncertain.push_back(&check);
      checks.push_back(JsonOf(check));
    }
  }
  if (uncertain.empty()) return;
  const auto failures = try_suite(Concat(R"({"version": 1, "checks": [)", Join(checks, ","), "]}"));
  for (size_t i = 0; i < uncertain.size(); ++i) {
    if (failures && !failures->at(i).empty()) {
      uncertain[i]->objection = "Left out, as this data does not pass it: " + failures->at(i);
    } else if (!failures && uncertain[i]->confidence == Confidence::kPossible) {
      uncertain[i]->objection = "Left out, as the data could not be read again to make sure of it.";
    }
  }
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

std::string internal::SuggestSuite(const Profile& profile, Timestamp now, std::string_view settings,
                                   const TrySuite& try_suite) {
  std::vector<Section> sections = SuggestChecks(profile, now);
  Try(sections, try_suite);
  std::string yaml =
      Comment(Concat("A starter suite from `parshall suggest`, which saw ",
                     Counted(profile.rows, "row"), ".")) +
      Comment(
          "It describes that data, faults included, and leaves room for more of the same kind.") +
      Comment("Tighten it with what you know, then run: parshall check THIS_FILE DATA");
  for (const std::string& note : profile.notes) yaml += Comment("Note: " + note);
  if (profile.rows == 0) yaml += "allow_empty: true\n";
  std::vector<std::string> parts;
  parts.reserve(sections.size());
  for (const Section& section : sections) parts.push_back(YamlOf(section));
  return Concat(yaml, "version: 1\n", settings.empty() ? "" : Concat("source: ", settings, "\n"),
                "checks:\n", Join(parts, "\n"));
}

std::string SuggestSuite(const Data& data, const RunOptions& options) {
  const Profile profile = ProfileOf(data, options);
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
