#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "parshall/source/files/file_set.h"
#include "parshall/source/opener.h"
#include "parshall/source/text/dataset_spellings.h"

namespace parshall {

/// What the text files of a dataset show together: their columns' types and spellings, and whether
/// they have headers.
class TextSurvey {
 public:
  /// `columns` has the source's column for each of the file's.
  void Add(FileSet::File& file, const FileContents& contents, const std::vector<int>& columns);
  /// Gives each column that has no Arrow type its type.
  void Settle(FileSet& set, Inspection inspection, const Poll& poll);

 private:
  struct Column {
    Guess guess;
    OpenMarks marks = OpenMarks::kNone;
  };
  struct Header {
    /// The ambiguity in the first file that has this header.
    std::string ambiguity;
    int files = 0;
  };

  void SettleHeaders(FileSet& set) const;
  void SettleType(FileSet& set, int index, bool exact, const std::vector<Spellings*>& spellings);
  void CountAllCells(const FileSet& set, const Poll& poll);

  std::vector<Column> columns_;
  ShownMarks shown_marks_;
  /// The headers that may be rows, by the columns that they name.
  std::map<std::set<int>, Header> ambiguous_headers_;
  std::set<int> surely_named_;
};

}  // namespace parshall
