// Named partitions. Their data may be gone, so what is not kept of one cannot be computed again.

#include <arrow/buffer.h>

#include <algorithm>

#include "parshall/base/calendar.h"
#include "parshall/base/strings.h"
#include "parshall/check/keeper.h"
#include "parshall/check/remote_scanners.h"
#include "parshall/monitor/state_buffers.h"
#include "parshall/monitor/state_folder.h"
#include "parshall/monitor/state_keepers.h"
#include "parshall/monitor/state_keys.h"
#include "parshall/run/scheduler.h"
#include "parshall/source/shard.h"

namespace parshall {
namespace {

constexpr auto kPartitionShelf = StateFolder::Shelf::kPartitions;
/// With the digest, it still makes a file name.
constexpr size_t kLongestName = 200;

/// For people it starts like the name. The digest keeps apart those that differ only in case.
std::string FileNameOf(const std::string& partition) {
  if (partition.empty()) throw Error(ErrorKind::kSuite, "a partition's name cannot be empty");
  std::string name = partition.substr(0, kLongestName);
  std::ranges::replace_if(
      name, [](char c) { return !IsLetter(c) && !IsDigit(c) && c != '-'; }, '_');
  return Concat(name, ".", Digest(partition));
}

/// Calls `use` with each partition's block, in the order of their names.
void ForEachKept(const StateFolder& folder, const Poll& poll,
                 const std::function<void(const KeptBlock&)>& use) {
  folder.RequireExisting();
  const StateFolder::Lock lock = folder.LockToRead(poll);
  for (const std::string& name : folder.Names(kPartitionShelf)) {
    if (poll) poll();
    const std::string path = folder.PathOf(kPartitionShelf, name);
    const auto blocks = Decode(folder.Read(kPartitionShelf, name), path);
    // A copy under another name would count twice.
    if (!blocks || blocks->size() != 1 || blocks->front().rows.size() != 1 ||
        FileNameOf(blocks->front().rows[0].name) != name) {
      throw Error(ErrorKind::kData, path +
                                        ": the state of this partition is damaged; check its data "
                                        "again, or delete this file to drop it");
    }
    use(blocks->front());
  }
}

std::string Unjudgeable(const std::string& obstacle) {
  return "it cannot be judged over the kept partitions, as " + obstacle;
}

/// A partition whose text was taken for integers is measured for fractions too, but not the other
/// way round; so the widest guess is the one that all of them have.
void Widen(Schema& schema, const Schema& other) {
  for (Field& field : schema) {
    const auto namesake = std::ranges::find(other, field.name, &Field::name);
    if (namesake == other.end()) continue;
    const Type& type = namesake->type;
    if (!field.type.guessed || !type.guessed) continue;
    if (field.type.is(Kind::kStruct) && type.is(Kind::kStruct)) {
      Schema members = *field.type.fields;
      Widen(members, *type.fields);
      field.type.fields = std::make_shared<Schema>(std::move(members));
    } else if (field.type.is(Kind::kNull) || (field.type.is_number() && type.is(Kind::kDouble)) ||
               (field.type.is(Kind::kDate) && type.is(Kind::kTimestamp))) {
      field.type = type;
    }
  }
}

/// Without `given`, that of the latest partition that has rows.
Schema SchemaOfAll(const StateFolder& folder, const Poll& poll, const Schema* given) {
  if (given && std::ranges::none_of(*given, [](auto& field) { return field.type.guessed; })) {
    return *given;
  }
  std::map<std::string, std::pair<bool, int64_t>> claims;
  ForEachKept(folder, poll, [&](const KeptBlock& block) {
    const KeptRow& row = block.rows[0];
    auto& claim = claims[row.reading];
    claim = std::max(claim, {row.rows != 0, std::stoll(row.stamp)});
  });
  if (claims.empty()) throw Error(ErrorKind::kData, "the state holds no named partition");
  const auto latest =
      std::ranges::max_element(claims, {}, [](auto& entry) { return entry.second; });
  Schema schema = given ? *given : SchemaFromBytes(latest->first);
  for (const auto& entry : claims) Widen(schema, SchemaFromBytes(entry.first));
  return schema;
}

std::string KeptTypeName(const Type& type) {
  return type.ToString() + (type.guessed ? " from text" : "");
}

std::string WhyMissing(const KeptRow& row, const Schema& schema, const std::vector<int>& columns) {
  const Schema kept = SchemaFromBytes(row.reading);
  std::string cause =
      "the check, the suite's where or source block, or a parameter or the current time in them "
      "differed; check every partition with the same";
  for (const int column : columns) {
    const Field& field = schema[column];
    const auto then = std::ranges::find(kept, field.name, &Field::name);
    if (then == kept.end()) {
      cause = Concat("it had no column ", Quoted(field.name), "; check it again with one");
    } else if (KeptTypeName(then->type) != KeptTypeName(field.type)) {
      cause = Concat("its column ", Quoted(field.name), " was ", KeptTypeName(then->type), ", not ",
                     KeptTypeName(field.type), "; give the column one type in all partitions, ",
                     field.type.guessed ? "with types in the suite's source" : "with a cast",
                     ", and check those that change again");
    }
  }
  return Concat("the partition ", Quoted(row.name), " was not measured for this check, as ", cause,
                ", or drop it");
}

/// The first partition with rows whose columns are not those of `schema`.
std::optional<std::string> FirstUnlike(const StateFolder& folder, const Poll& poll,
                                       const Schema& schema, bool by_type) {
  const auto same = [&](const Field& a, const Field& b) {
    return a.name == b.name && (!by_type || KeptTypeName(a.type) == KeptTypeName(b.type));
  };
  std::optional<std::string> unlike;
  ForEachKept(folder, poll, [&](const KeptBlock& block) {
    const KeptRow& row = block.rows[0];
    if (unlike || row.rows == 0) return;
    if (!std::ranges::equal(SchemaFromBytes(row.reading), schema, same)) unlike = row.name;
  });
  return unlike;
}

/// The totals of a plan over every kept partition.
struct Gathering {
  Partial Gather(const ScanPlan& plan, const Schema& schema, const std::vector<MeasureKey>& keys,
                 const std::set<size_t>& censuses) {
    Partial total(plan);
    for (size_t i = 0; i < keys.size(); ++i) {
      if (keys[i].text.empty()) total.slots[i].error = Unjudgeable(keys[i].obstacle);
    }
    partitions = 0;
    ForEachKept(folder, poll, [&](const KeptBlock& block) {
      const KeptRow& row = block.rows[0];
      const std::string label = "partition " + Quoted(row.name);
      const Whereabouts where{.rank = partitions++, .label = label};
      are_counted = are_counted && row.rows >= 0;
      total.rows += std::max<int64_t>(row.rows, 0);
      for (size_t i = 0; row.rows != 0 && i < keys.size(); ++i) {
        Partial::Slot& slot = total.slots[i];
        if (const KeptCell cell{keys[i].In(block), 0, where}; cell.column != nullptr) {
          MergeCells({&cell, 1}, slot);
        } else if (!slot.error && !censuses.contains(i)) {
          slot.error = WhyMissing(row, schema, plan.ColumnsOf(i));
        }
      }
    });
    return total;
  }

  const StateFolder& folder;
  const Poll& poll;
  int64_t partitions = 0;
  bool are_counted = true;
};

Report JudgeAll(const Suite& suite, const StateOptions& state, const RunOptions& options,
                const Schema* given) {
  const StateFolder folder(state.directory);
  const Poll poll = PollFor(options);
  PreparedRun run(suite, internal::UnreadSource(SchemaOfAll(folder, poll, given)), options);
  // They must not run at all: on Spark one would read the latest frame, and pass that off as all.
  for (const size_t check : std::exchange(run.classic, {})) {
    const Problem problem{ErrorKind::kSuite, Unjudgeable("it reads the data itself")};
    run.scanned[check].variants = {{.problem = problem}};
  }
  // These judge one schema, which must then be that of every partition.
  for (auto& [check, planned] : run.scanned) {
    const std::string& kind = suite.entries()[check].check->name();
    if (kind != "schema" && kind != "has_columns") continue;
    if (const auto unlike = FirstUnlike(folder, poll, run.source->schema(), kind == "schema")) {
      const std::string obstacle = Concat("their columns differ, first in ", Quoted(*unlike));
      planned = {.variants = {{.problem = Problem{ErrorKind::kSuite, Unjudgeable(obstacle)}}}};
    }
  }
  // These only choose among a check's variants. A partition that lacks one lacks those too, and
  // that is then the error of the check and not of the run.
  std::set<size_t> censuses;
  for (const auto& entry : run.census) censuses.insert(entry.second);
  for (const auto& entry : run.scanned) {
    for (const auto& column : entry.second.undecided) censuses.insert(column.census);
  }
  if (run.selection) {
    for (const auto& column : run.selection->undecided) censuses.insert(column.census);
  }
  Gathering gathering{folder, poll};
  const Schema& schema = run.source->schema();
  Report report = Run(suite, run, options, [&](const ScanRequest& request) {
    const auto keys = KeysOf(request.plan, schema, suite, state.aggregator_versions);
    if (!request.again.empty()) censuses.clear();
    return ScanResult{.totals = gathering.Gather(request.plan, schema, keys, censuses),
                      .settled = true};
  });
  report.scans = 0;
  if (!gathering.are_counted && !run.selection) report.rows.reset();
  report.notes.push_back("state: judged " + Counted(gathering.partitions, "kept partition"));
  return report;
}

class PartitionKeeper final : public Keeper {
 public:
  explicit PartitionKeeper(StateOptions state)
      : state_(std::move(state)), folder_(state_.directory), file_(FileNameOf(*state_.partition)) {
    folder_.Create(kPartitionShelf);
  }

  std::shared_ptr<Source> Open(const Suite& suite, const Data& data,
                               const RunOptions& options) override {
    is_files_ = DataAccess::PathsOf(data) != nullptr;
    return OpenFor(suite, data, options);
  }

  Report Run(const Suite& suite, const PreparedRun& run, const RunOptions& options,
             const Engine& engine) override {
    const Schema& schema = run.source->schema();
    std::vector<KeptColumn> columns;
    int64_t rows = -1;
    Report report = parshall::Run(suite, run, options, [&](const ScanRequest& request) {
      ScanResult result = engine.scan(request);
      // Files that the suite's `where` rules out are not known to be empty.
      if (!run.selection || result.totals.rows > 0 || !is_files_) rows = result.totals.rows;
      const auto keys = KeysOf(request.plan, schema, suite, state_.aggregator_versions);
      for (size_t i = 0; i < keys.size(); ++i) {
        if (!keys[i].text.empty())
          columns.push_back(SaveSlot(keys[i].text, result.totals.slots[i]));
      }
      return result;
    });
    if (!run.needs_shared_scan()) rows = report.rows.value_or(-1);
    Keep(OneRowBlock({.name = *state_.partition,
                      .stamp = std::to_string(Now()),
                      .reading = SchemaToBytes(schema),
                      .rows = rows},
                     std::move(columns)),
         PollFor(options));
    if (state_.scope == Scope::kPartition) return report;

    RunOptions at_that_time = options;
    at_that_time.now = Timestamp{run.now};
    Report all = JudgeAll(suite, state_, at_that_time, rows == 0 ? nullptr : &schema);
    all.scans = report.scans;
    const std::vector<std::string> assumed = run.source->notes();
    all.notes.insert(all.notes.begin(), assumed.begin(), assumed.end());
    return all;
  }

 private:
  void Keep(const KeptBlock& block, const Poll& poll) const {
    const std::shared_ptr<arrow::Buffer> bytes = Encode({block});
    const StateFolder::Lock lock = folder_.LockToWrite(poll);
    folder_.Write(kPartitionShelf, file_, *bytes);
  }

  StateOptions state_;
  StateFolder folder_;
  std::string file_;
  bool is_files_ = false;
};

}  // namespace

std::shared_ptr<Keeper> internal::KeeperOfPartition(const StateOptions& state) {
  return std::make_shared<PartitionKeeper>(state);
}

Report JudgeKept(const Suite& suite, const StateOptions& state, const RunOptions& options) {
  RequireChecks(suite);
  return JudgeAll(suite, state, options, nullptr);
}

std::vector<std::string> KeptPartitions(const std::string& directory) {
  std::vector<std::string> names;
  ForEachKept(StateFolder(directory), {},
              [&](const KeptBlock& block) { names.push_back(block.rows[0].name); });
  std::ranges::sort(names);
  return names;
}

bool DropPartition(const std::string& directory, const std::string& partition) {
  const StateFolder folder(directory);
  const std::string file = FileNameOf(partition);
  folder.RequireExisting();
  const StateFolder::Lock lock = folder.LockToWrite();
  return folder.Remove(kPartitionShelf, file);
}

}  // namespace parshall
