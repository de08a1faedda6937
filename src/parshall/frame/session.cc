#include "parshall/frame/session.h"

#include <atomic>

#include "parshall/base/memory.h"
#include "parshall/base/strings.h"
#include "parshall/frame/select.h"
#include "parshall/frame/session_state.h"
#include "parshall/frame/steps/steps.h"
#include "parshall/run/scheduler.h"
#include "parshall/source/opener.h"
#include "parshall/source/table_source.h"
#include "parshall/source/text/typed_source.h"

namespace parshall {
namespace {

std::shared_ptr<const Source> Open(const Data& data, const SessionOptions& options) {
  const Poll poll = PollFor({.on_progress = options.on_progress});
  return WithParsedText(data.opener().Open({.poll = poll, .inspection = Inspection::kAllRows}));
}

/// What is replaced is freed after the lock, as that may call into Python.
template <class Change>
void ChangeFunctions(SessionState& state, const std::string& name, Change change) {
  if (name.empty() || name.find('#') != std::string::npos) {
    TypeError(Concat("a function cannot be named ", Quoted(name)));
  }
  std::shared_ptr<const internal::Functions> old;
  const std::scoped_lock lock(state.mutex);
  const auto functions = std::make_shared<internal::Functions>(*state.functions);
  functions->udfs.erase(Lower(name));
  functions->udafs.erase(Lower(name));
  change(*functions);
  old = std::exchange(state.functions, functions);
}

}  // namespace

Session::Session(SessionOptions options) : state_(std::make_shared<SessionState>()) {
  static std::atomic<uint64_t> last_id = 0;
  if (options.threads < 0 || options.memory_limit < 0 || options.max_attempts < 1) {
    TypeError("threads and memory_limit cannot be negative, and max_attempts is at least 1");
  }
  options.threads = ThreadsFor(options.threads);
  if (options.memory_limit == 0) options.memory_limit = DefaultMemoryLimit();
  state_->options = std::move(options);
  state_->id = ++last_id;
}

uint64_t Session::id() const { return state_->id; }

Frame Session::Read(const Data& data) const {
  return {state_, ScanOf(Open(data, state_->options), data.opener().paths())};
}

Frame Session::Load(const Data& data, int64_t partitions) const {
  if (partitions < 0) TypeError("the number of partitions cannot be negative");
  const Poll poll = PollFor({.on_progress = state_->options.on_progress});
  return {state_, ScanOf(LoadTable(*Open(data, state_->options), partitions, poll))};
}

void Session::Register(const std::string& name, const Udaf& aggregator) const {
  ChangeFunctions(*state_, name, [&](auto& all) { all.udafs.emplace(Lower(name), aggregator); });
}

void Session::Register(const std::string& name, const Udf& function) const {
  ChangeFunctions(*state_, name, [&](auto& all) { all.udfs.emplace(Lower(name), function); });
}

void Session::CreateOrReplaceTempView(const std::string& name, const Frame& frame) const {
  if (frame.session_ != state_) TypeError("this frame belongs to another session");
  std::shared_ptr<const Plan> plan = frame.plan_;
  const std::scoped_lock lock(state_->mutex);
  state_->views[Lower(name)].swap(plan);
}

Frame Session::Sql(const std::string& query) const {
  const Select select = ParseSelect(query);
  std::unique_lock lock(state_->mutex);
  const auto view = state_->views.find(Lower(select.view.text));
  if (view == state_->views.end()) {
    std::vector<std::string> names;
    for (const auto& entry : state_->views) names.push_back(entry.first);
    ErrorAt(
        query, select.view.begin,
        Concat("there is no view ", Quoted(select.view.text), Suggestion(select.view.text, names)));
  }
  const std::shared_ptr<const Plan> plan = view->second;
  lock.unlock();
  return {state_, PlanSelect(select, *plan, *state_->Registered())};
}

}  // namespace parshall
