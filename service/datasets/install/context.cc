#include "service/datasets/install/context.h"

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_split.h"

namespace optgym {

Command InstallContext::Tool(std::vector<std::string> argv, const fs::path& directory) {
  return {.argv = std::move(argv),
          .directory = directory,
          .timeout = kToolTime,
          .output_bytes = int64_t{1} << 30,
          .limits = {.memory_bytes = kToolMemory + kToolImageBytes}};
}

std::string InstallContext::Complaint(const Outcome& outcome) {
  for (const std::string_view line : absl::StrSplit(outcome.errors, '\n')) {
    if (absl::StrContains(line, "error: ")) return std::string(line);
  }
  const std::string_view all = absl::StripAsciiWhitespace(outcome.errors);
  return all.empty() ? "the compiler " + outcome.Describe()
                     : std::string(all.substr(0, all.find('\n')));
}

}  // namespace optgym
