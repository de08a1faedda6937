#include "parshall/evaluate/evaluate.h"

#include <functional>
#include <memory>
#include <utility>

#include "parshall/check/drift/notes.h"
#include "parshall/quarantine/fitness.h"
#include "parshall/quarantine/replayed.h"
#include "parshall/quarantine/router.h"
#include "parshall/run/scan.h"
#include "parshall/source/opener.h"
#include "parshall/state/state.h"

namespace parshall {
namespace {

std::shared_ptr<const Source> OpenToRoute(const Suite& suite, const Data& data,
                                          const PlanSettings& settings,
                                          const QuarantinePaths* paths, const Memo& memo) {
  std::shared_ptr<const Source> source =
      OpenToSplit(suite, data, settings, paths != nullptr && WritesOnlyJsonLines(*paths), memo);
  if (!data.opener().is_stream()) return source;
  return Replayed(
      source, paths == nullptr ? std::nullopt : std::optional(settings.options.spill_directory));
}

}  // namespace

internal::Evaluation internal::Evaluate(const Suite& suite, const Data& data,
                                        const RunOptions& options, const Extras& extras,
                                        const Executor* cluster) {
  const Executor executor = cluster != nullptr ? *cluster : ThreadExecutor(options);
  const bool is_on_cluster = executor.kind == Executor::Kind::kRemoteRows;
  const QuarantinePaths* paths = extras.paths ? &*extras.paths : nullptr;
  const bool routes = extras.splits || paths != nullptr;
  if (paths != nullptr && is_on_cluster) {
    TypeError("the parts of a Spark DataFrame are written by Spark; take them from split");
  }
  if (routes && extras.state && extras.state->scope == Scope::kAll) {
    TypeError("rows are split by the verdicts on their own data, so the scope cannot be all");
  }
  if (paths != nullptr) RequireWritable(*paths, data, options);

  PlanSettings settings(options);
  settings.keep_failing_keys = routes;
  std::unique_ptr<State> state;
  if (const auto& kept = extras.state) {
    state = kept->partition ? StateOfPartition(*kept) : StateOfFiles(*kept);
  }
  const Memo memo = state ? state->Prepare(suite, data, settings) : Memo();
  PreparedRun run(suite,
                  routes ? OpenToRoute(suite, data, settings, paths, memo)
                         : OpenFor(suite, data, settings, JsonFields::kNamed, memo),
                  settings);

  // The router gives a job its sink, the state takes from it what is kept, and the executor runs
  // it.
  const Executor with_state = state ? state->Around(run, executor) : executor;
  std::optional<Router> router;
  if (routes) router.emplace(run, with_state, paths);
  Report report =
      Run(run, router ? Executor{std::bind_front(&Router::Execute, &*router)} : with_state);
  NoteRefsWithoutNullValues(run, &report);
  // A classic check reads the cluster's rows by its own means.
  if (is_on_cluster) report.scans += std::ssize(run.classic);
  if (router) router->Complete(&report);
  if (state) report = state->Finish(run, std::move(report));
  if (!router) return {{std::move(report)}};
  return {router->Finish(std::move(report)), MarkedNames(run.source->schema()),
          paths == nullptr ? RowShape::Of(*run.source, suite).passed_columns : 0};
}

Report RunWithState(const Suite& suite, const Data& data, const StateOptions& state,
                    const RunOptions& options) {
  return internal::Evaluate(suite, data, options, {.state = state}).parts.report;
}

Parts Split(const Suite& suite, const Data& data, const RunOptions& options) {
  return internal::Evaluate(suite, data, options, {.splits = true}).parts;
}

Report Quarantine(const Suite& suite, const Data& data, const QuarantinePaths& paths,
                  const RunOptions& options) {
  return internal::Evaluate(suite, data, options, {.paths = paths}).parts.report;
}

}  // namespace parshall
