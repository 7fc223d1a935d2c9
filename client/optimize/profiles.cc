#include "client/optimize/profiles.h"

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "service/base/files/paths.h"
#include "service/sandbox/installation.h"
#include "service/sandbox/spawn.h"

namespace optgym::optimize {
namespace {

constexpr int64_t kHottestOverColdest = 30;

Result<std::string> RunProfdata(std::vector<std::string> words) {
  words.insert(words.begin(), Installation::OfThisProgram().Tool("llvm-profdata"));
  return OutputOf(std::move(words));
}

// Writes `folder`/merged. False if there is no profile to be had.
Result<bool> Count(Workbench& bench, const Sequences& policy, const char* flag,
                   const fs::path& folder) {
  const Result<fs::path> binary = bench.replay.Binary(policy, {flag});
  if (!binary.ok() ||
      !bench.project.Time(*binary, {{"LLVM_PROFILE_FILE", folder / "runs/%m"}}).ok() ||
      !IsFolder(folder / "runs"))
    return false;
  return RunProfdata({"merge", folder / "runs", "-o", folder / "merged"}).ok();
}

}  // namespace

Result<std::string> MakeProfile(Workbench& bench, const Sequences& policy) {
  OPTGYM_ASSIGN(const auto folder, TempFolder::In(bench.folder));
  OPTGYM_ASSIGN(const bool counted, Count(bench, policy, "-fprofile-generate", folder->path()));
  if (!counted) return std::string();
  OPTGYM_ASSIGN(const std::string bytes, ReadFile(folder->path() / "merged"));
  std::string name =
      fs::path(bench.request.save).stem().native() + "." + Sha256(bytes).substr(0, 8) + ".profdata";
  OPTGYM_TRY(WriteFile(bench.project.profiles() / name, bytes));
  return name;
}

Result<std::vector<std::string>> FindHotFunctions(Workbench& bench, const Sequences& policy) {
  std::vector<std::string> hot;
  OPTGYM_ASSIGN(const auto folder, TempFolder::In(bench.folder));
  OPTGYM_ASSIGN(const bool counted, Count(bench, policy, "-fcs-profile-generate", folder->path()));
  const Result<std::string> table =
      counted ? RunProfdata({"show", "--showcs", "--topn=8", folder->path() / "merged"})
              : std::string();
  int64_t most = 0;
  for (const std::string_view line : absl::StrSplit(table.ok() ? *table : "", '\n')) {
    const std::vector<std::string_view> fields = absl::StrSplit(line, ", max count = ");
    int64_t count = 0;
    if (fields.size() != 2 || !absl::SimpleAtoi(fields[1], &count) || count == 0) continue;
    most = std::max(most, count);
    const std::string_view name = absl::StripAsciiWhitespace(fields[0]);
    // A static function has its file before it.
    if (count * kHottestOverColdest >= most) hot.emplace_back(name.substr(name.rfind(';') + 1));
  }
  return hot;
}

}  // namespace optgym::optimize
