// Bytes that Parshall wrote, changed and given a checksum that fits, so that they reach the
// aggregators.

#include <arrow/buffer.h>
#include <arrow/util/crc32.h>

#include <cstring>

#include "parshall/base/strings.h"
#include "parshall/check/plan/prepared_run.h"
#include "parshall/monitor/state.h"
#include "parshall/run/scan.h"
#include "parshall/state/folder.h"
#include "targets.h"

namespace parshall::fuzz {
namespace {

template <class Number>
void Overwrite(std::string& bytes, size_t at, Number number) {
  std::memcpy(&bytes[at], &number, sizeof(number));
}

/// The first byte of an input chooses one. Between them they have every kind of buffer, and each
/// is small, so that most changes fall on a buffer.
const std::vector<Suite>& StoredSuites() {
  static const std::vector<Suite> kSuites = [] {
    std::vector<Suite> suites;
    for (const char* check : {
             R"j("between", "column": "i", "min": 1)j",
             R"j("between", "column": "i", "min": 1, "by": ["s", "b", "n"])j",
             R"j("metric", "expr": "avg(i) + stddev(f) + sum(m) + count(s)", "min": 0)j",
             R"j("metric", "expr": "length(max(s)) + min(t) + max(m) + corr(i, t)", "min": 0)j",
             R"j("metric", "expr": "approx_percentile(i, 0.5)", "min": 0)j",
             R"j("metric", "expr": "approx_count_distinct(s)", "min": 0)j",
             R"j("metric", "expr": "sum(t)", "min": 1, "by": "m")j",
             R"j("unique", "columns": ["k", "b"])j",
             R"j("unique", "column": "t", "by": "b")j",
         }) {
      suites.emplace_back().AddJson(Concat(R"({"check": )", check, "}"));
    }
    return suites;
  }();
  return kSuites;
}

}  // namespace

void StateFile(std::string_view input) {
  constexpr auto kSubfolder = StateFolder::Subfolder::kPartitions;
  constexpr size_t kWithoutKeys = 7;
  const size_t choice = TakeChoice(input, kWithoutKeys);
  const Suite& suite = StoredSuites()[choice];
  const std::string name = "state" + std::to_string(choice);
  const StateFolder folder(Scratch(name));
  static std::map<size_t, std::string> sound;
  if (!sound.contains(choice)) {
    for (const char* partition : {"a", "b"}) {
      RunWithState(suite, SampleData(), {.directory = Scratch(name), .partition = partition});
    }
    sound[choice] = folder.Read(kSubfolder, folder.Names(kSubfolder)[1])->ToString();
  }
  std::string bytes = Damaged(sound[choice], 16, input);
  Overwrite(bytes, 8, arrow::internal::crc32(0, &bytes[12], bytes.size() - 12));
  WriteScratch(folder.PathOf(kSubfolder, folder.Names(kSubfolder)[1]), bytes);
  Inspect(JudgeKept(suite, {.directory = Scratch(name)}, OneThread()));
}

void PartialBytes(std::string_view input) {
  const size_t choice = TakeChoice(input, StoredSuites().size());
  const Suite& suite = StoredSuites()[choice];
  const RunOptions options = OneThread();
  PreparedRun run(suite, SampleData(), options);
  static std::map<size_t, std::string> sound;
  if (!sound.contains(choice)) {
    sound[choice] = Scan(run.planner.scan(), *run.source, options).Serialize();
  }
  constexpr size_t kHeader = 25;
  std::string bytes = Damaged(sound[choice], kHeader, input);
  Overwrite(bytes, kHeader - 8, StableHash(std::string_view(bytes).substr(kHeader)));
  const auto merge = [&](const Job& job) {
    Partial total = Partial::Deserialize(job.plan.scan(), sound[choice]);
    total.Merge(Partial::Deserialize(job.plan.scan(), bytes));
    job.plan.CountKeys(total);
    return JobResult{std::move(total)};
  };
  Inspect(Run(run, {merge}));
}

void MemoAnswer(std::string_view input) {
  static const std::vector<std::string> kFiles = {
      WriteScratch("kept.csv", "a;b;c\n1,5;31/01/2024;x\n2;01/02/2024;\n"),
      WriteScratch("kept.json", R"({"a": 1, "b": {"c": [{"d": "x"}]}})")};
  static const Suite kSuite = Suite().AddJson(R"({"check": "unique"})");
  const std::string& path = kFiles[TakeChoice(input, kFiles.size())];
  static std::map<std::string, std::string> sound;
  const Memo memo = [&](const Item&, const std::string& question, const auto& find) {
    if (!sound.contains(path + question)) sound[path + question] = find();
    return Damaged(sound[path + question], 0, input);
  };
  const PlanSettings settings = OneThread();
  const auto source = OpenFor(kSuite, Data::FromFiles({path}), settings, JsonFields::kAll, memo);
  PreparedRun run(kSuite, source, settings);
  Inspect(Run(run, ThreadExecutor(settings.options)));
}

}  // namespace parshall::fuzz
