#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "parshall/quarantine/quarantine.h"
#include "parshall/quarantine/row_marker.h"
#include "parshall/run/job.h"

namespace parshall {

/// Marks the rows of one job, and hands them to a RowWriter.
class RoutingSink final : public Sink {
 public:
  struct Orders {
    RowShape shape;
    Routing routing;
    Destinations destinations;
  };

  struct Receipt {
    RoutedRows rows;
    /// Of a worker's attempts, only the files of those that the cluster keeps are published.
    PartFiles files;
  };

  /// `kept` takes the rows where there is no destination. It and the planner must outlive the sink.
  RoutingSink(const Planner& planner, Orders orders, RowWriter* kept, bool threads,
              const LocatedRows& located = {});

  std::shared_ptr<const Source> Tap(std::shared_ptr<const Source> source,
                                    int64_t first_partition) override;
  std::string recipe() const override;
  void AddReceipt(std::string_view receipt) override;

  const RowMarker& marker() const { return marker_; }
  /// Closes the files that this process wrote, and says what became of the rows.
  Receipt Close();

 private:
  Orders orders_;
  RowMarker marker_;
  RowWriter* kept_;
  bool threads_;
  std::optional<FileWriter> files_;
  Receipt receipt_;
};

}  // namespace parshall
