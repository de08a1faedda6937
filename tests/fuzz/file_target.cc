// Sniffing and reading a file whose name says nothing.

#include <arrow/table.h>

#include <array>

#include "parshall/base/strings.h"
#include "parshall/check/runner.h"
#include "parshall/frame/session.h"
#include "parshall/monitor/profile.h"
#include "parshall/source/files/format.h"
#include "targets.h"

namespace parshall::fuzz {

void TextFile(std::string_view input) {
  constexpr std::array kSources = {R"({})", R"({"ragged_lines": "fail"})", R"({"strict": true})",
                                   R"({"header_row": 0, "decimal": ",", "null_values": ["-"]})",
                                   R"({"header_row": 2, "delimiter": " ", "encoding": "utf-16"})"};
  const size_t choice = TakeChoice(input, kSources.size() + 3);
  const std::string path = WriteScratch("file", input);
  std::vector<std::string> notes;
  if (DetectFormat(Listing({path})->Files([] {}, &notes).at(0), {}).has_magic != nullptr) {
    throw Error(ErrorKind::kData, "the reader of this format is not ours");
  }
  const Data data = Data::FromFiles({path});
  if (choice < kSources.size()) {
    const std::string suite =
        Concat(R"({"source": )", kSources[choice], R"(, "checks": [{"check": "unique"}]})");
    Inspect(Run(Suite::FromJson(suite), data, OneThread()));
  } else if (choice == kSources.size()) {
    Demand(Session({.threads = 1}).Read(data).ToTable()->ValidateFull().ok(), "a malformed table");
  } else if (choice == kSources.size() + 1) {
    ProfileOf(data, OneThread()).ToJson();
  } else {
    SuggestSuite(data, OneThread());
  }
}

}  // namespace parshall::fuzz
