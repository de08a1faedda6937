#include "parshall/check/plan/recipe.h"

#include <algorithm>
#include <map>
#include <optional>

#include "parshall/aggregate/buffer_bytes.h"
#include "parshall/base/memory.h"
#include "parshall/source/unread_source.h"
#include "parshall/types/schema_bytes.h"

namespace parshall {
namespace {

struct SuiteRecipe {
  struct Settings {
    int64_t now = 0;
    int samples = 0;
    int64_t memory_limit = 0;
    std::string spill_directory;
    bool keep_failing_keys = false;
  };

  Settings settings;
  std::map<std::string, std::string> reference_schemas;
  std::map<std::string, std::string> profiles;
  /// A Rescan's checks, each with its widenings.
  std::optional<std::map<size_t, std::string>> only;
};

JobPlan::Recipe RecipeOf(const Planner& first, std::optional<std::map<size_t, std::string>> only) {
  const PlanSettings& settings = first.settings();
  SuiteRecipe recipe{.settings = {settings.now, settings.samples, settings.options.memory_limit,
                                  settings.options.spill_directory, settings.keep_failing_keys},
                     .profiles = settings.options.profiles,
                     .only = std::move(only)};
  for (const auto& [name, reference] : first.references()) {
    recipe.reference_schemas[name] = SchemaToBytes(reference.source->schema());
  }
  return {JobPlan::Recipe::Kind::kSuite, SchemaToBytes(first.schema()), internal::BytesOf(recipe)};
}

PlanSettings SettingsOf(const SuiteRecipe& recipe) {
  // Many workers share a machine.
  constexpr int64_t kUsualMemory = 512 << 20;
  const SuiteRecipe::Settings& given = recipe.settings;
  PlanSettings settings(RunOptions{
      .threads = 1,
      .now = Timestamp{given.now},
      .samples = given.samples,
      .memory_limit = given.memory_limit > 0 ? given.memory_limit
                                             : std::min(kUsualMemory, DefaultMemoryLimit()),
      .spill_directory = given.spill_directory,
      .profiles = recipe.profiles});
  settings.keep_failing_keys = given.keep_failing_keys;
  settings.open_reference = [schemas = recipe.reference_schemas](const std::string& name, bool) {
    if (!schemas.contains(name)) TypeError("the driver could not open the table");
    return UnreadSource(SchemaFromBytes(schemas.at(name)));
  };
  return settings;
}

}  // namespace

std::string WideningsToBytes(const Widenings& widenings) {
  Schema types;
  for (const auto& [text, type] : widenings) types.push_back({std::to_string(text), type});
  return SchemaToBytes(types);
}

Widenings WideningsFromBytes(std::string_view bytes) {
  Widenings widenings;
  for (const Field& field : SchemaFromBytes(bytes)) widenings[std::stoull(field.name)] = field.type;
  return widenings;
}

JobPlan::Recipe Planner::recipe() const { return RecipeOf(*this, std::nullopt); }

JobPlan::Recipe Rescan::recipe() const {
  std::map<size_t, std::string> only;
  for (const auto& [check, variant] : variants_) only[check] = WideningsToBytes(variant.widenings);
  return RecipeOf(first_, std::move(only));
}

std::shared_ptr<const Planner> PlanFromRecipe(const Suite& suite, const JobPlan::Recipe& recipe) {
  const auto given = internal::FromBytes<SuiteRecipe>(recipe.settings);
  const auto run = std::make_shared<PreparedRun>(
      suite, UnreadSource(SchemaFromBytes(recipe.schema)), SettingsOf(given));
  if (!given.only) return {run, &run->planner};
  Rescan& rescan = run->rescan.emplace(run->planner);
  for (const auto& [check, widenings] : *given.only)
    rescan.Add(check, WideningsFromBytes(widenings));
  return {run, &rescan};
}

}  // namespace parshall
