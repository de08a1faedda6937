#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <utility>

#include "parshall/base/arrow_fwd.h"
#include "parshall/base/export.h"
#include "parshall/frame/column.h"
#include "parshall/source/data.h"

namespace parshall {

class GroupedFrame;
struct ObservationState;
struct Plan;
struct SessionState;

/// Receives the metrics of Frame::Observe. Copies are the same observation.
class PARSHALL_EXPORT Observation {
 public:
  explicit Observation(std::string name = "observation");

  /// One row, from the latest successful action. Throws if there has been none.
  BatchPtr Get() const;

 private:
  friend class Frame;
  std::shared_ptr<ObservationState> state_;
};

/// What a write does if its folder exists.
enum class WriteMode : uint8_t { kError, kOverwrite, kAppend, kIgnore };

/// A lazy table. A transformation checks its expressions and gives a new frame; an action reads the
/// data, each time that it is run. Any thread may use a frame.
class PARSHALL_EXPORT Frame {
 public:
  std::shared_ptr<arrow::Schema> schema() const;

  /// If the columns hold aggregates, it is Agg.
  Frame Select(const std::vector<Column>& columns) const;
  /// Replaces a column of that name, or adds one.
  Frame WithColumn(const std::string& name, const Column& column) const;
  Frame Filter(const Column& condition) const;
  /// Keeps the first rows.
  Frame Limit(int64_t rows) const;
  GroupedFrame GroupBy(std::vector<Column> keys) const;
  /// One row, even of no rows.
  Frame Agg(const std::vector<Column>& aggregates) const;
  /// The same rows. Each action also computes the aggregates over those that pass this point.
  Frame Observe(const Observation& observation, const std::vector<Column>& aggregates) const;
  Frame MapInArrow(PartitionFunction function, const std::shared_ptr<arrow::Schema>& schema) const;

  int64_t Count() const;
  std::shared_ptr<arrow::Table> ToTable() const;
  /// The action starts at the first read and succeeds at the last.
  std::shared_ptr<arrow::RecordBatchReader> ToStream() const;
  /// The rows as data for a suite to check. Each scan is an action.
  Data ToData() const;
  /// Writes a folder, which appears whole or not at all.
  void WriteParquet(const std::string& path, WriteMode mode = WriteMode::kError) const;

  /// The plan, for people; its form may change.
  std::string Explain() const;

 private:
  friend class GroupedFrame;
  friend class Session;
  Frame(std::shared_ptr<SessionState> session, Plan plan);

  std::shared_ptr<SessionState> session_;
  std::shared_ptr<const Plan> plan_;
};

class PARSHALL_EXPORT GroupedFrame {
 public:
  /// The keys and then the aggregates, with a row for each group, in no particular order.
  Frame Agg(const std::vector<Column>& aggregates) const;
  /// Unlike an aggregator, this holds a whole group in memory.
  Frame ApplyInArrow(GroupFunction function, const std::shared_ptr<arrow::Schema>& schema) const;

 private:
  friend class Frame;
  GroupedFrame(Frame frame, std::vector<Column> keys)
      : frame_(std::move(frame)), keys_(std::move(keys)) {}

  Frame frame_;
  std::vector<Column> keys_;
};

}  // namespace parshall
