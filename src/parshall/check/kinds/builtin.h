#pragma once

// What the catalogue's checks have beyond the public contracts: they see the columns' types.

#include <map>
#include <string>
#include <vector>

#include "parshall/check/check.h"
#include "parshall/check/report.h"
#include "parshall/expr/binder.h"
#include "parshall/run/options.h"

namespace parshall {

/// Its Predicate() only describes it.
class TypedRowCheck : public RowCheck {
 public:
  using RowCheck::RowCheck;
  virtual const Expr* Bind(Binder& binder) const = 0;
};

/// Its Aggregations() only describe it.
class TypedObservableCheck : public ObservableCheck {
 public:
  using ObservableCheck::ObservableCheck;
  virtual std::map<std::string, const Expr*> Bind(Binder& binder,
                                                  const Aggregates& aggregates) const = 0;
  /// Ranks the groups that failed with these values: the higher, the worse.
  virtual double Badness(const Value& /*value*/) const { return 0; }
  /// It fails if its figure is NULL, unless that is allowed.
  virtual bool NeedsValue() const { return false; }
  /// It passes only if the run has no row.
  virtual bool DemandsNoRows() const { return false; }
};

/// Judges each row by the other rows that have its key, here or in another table. Its Predicate()
/// only describes it.
class KeyCheck final : public RowCheck {
 public:
  struct Rule {
    std::vector<std::string> columns;
    bool nulls_equal = false;
    /// The table that must have the key. Without one, no other row may have it.
    std::string ref{};
    std::vector<std::string> ref_columns{};
  };

  KeyCheck(std::string name, CheckOptions options, Rule rule)
      : RowCheck(std::move(name), std::move(options)), rule_(std::move(rule)) {}

  std::string Predicate() const override;
  const Rule& rule() const { return rule_; }

 private:
  Rule rule_;
};

/// An observable check whose Judge only gives the figure, which is then held against its past.
class JudgedByPast {
 public:
  virtual ~JudgedByPast() = default;
  /// Sets the status and the message. Gives why it could not judge, which becomes a note and warns
  /// the run, or else nothing.
  virtual std::string JudgeAgainst(const std::vector<PastValue>& past, Timestamp now,
                                   CheckResult* result) const = 0;
};

/// The id that the options give or else name:subject:hash, without the hash if there is nothing
/// else to the check. Stored results are keyed by it, so it must never change.
std::string IdOf(const std::string& name, const std::string& subject,
                 const std::vector<std::string>& parameters, const CheckOptions& options);

}  // namespace parshall
