#include "client/cc/plan.h"

#include <algorithm>

#include "absl/strings/match.h"
#include "absl/strings/str_split.h"
#include "service/sandbox/spawn.h"

namespace optgym {
namespace {

// Leaves out the kinds that commands have many of, since trying each takes a run of the driver, and
// a plain -g or -O2, without which other flags do nothing.
bool MayBeTheCause(const std::string& word) {
  if (word.starts_with('@') || word.starts_with("-Wa,") || word.starts_with("-Wframe")) return true;
  if (word.size() < 2 || word[0] != '-' || absl::StrContains("DILUWl", word[1])) return false;
  return word.size() > 3 || !absl::StrContains("cgoO", word[1]);
}

}  // namespace

Result<Plan> Plan::For(std::vector<std::string> command, const fs::path& folder) {
  Plan plan{command, folder};
  command.insert(command.begin() + 1, "-###");
  OPTGYM_ASSIGN(const int refused, Spawn(command, {folder / "jobs", folder / "jobs"}));
  if (refused != 0) return plan;
  OPTGYM_ASSIGN(const std::string text, ReadFile(folder / "jobs"));
  for (const std::string_view line : absl::StrSplit(text, '\n')) {
    if (std::optional<DriverJob> job = DriverJob::Read(line)) {
      plan.jobs.push_back(*std::move(job));
    } else if (absl::StrContains(line, ": warning: ")) {
      plan.warnings.append(line).append("\n");
    }
  }
  return plan;
}

std::vector<std::string> Plan::NotUnderstood(size_t job, const EnvSpec& env) const {
  const std::vector<std::string> flags = jobs[job].NotUnderstoodBy(env);
  std::vector<std::string> causes;
  for (const std::string& word : command) {
    // The driver acts on these itself, and under -### it does not.
    if (word.starts_with("-MJ") || word.starts_with("-gen-cdb-")) causes.push_back(word);
  }
  for (size_t i = 1; i < command.size() && !flags.empty(); ++i) {
    if (std::ranges::count(flags, command[i]) > 0) {
      causes.push_back((command[i - 1] == "-mllvm" ? "-mllvm " : "") + command[i]);
      continue;
    }
    if (!MayBeTheCause(command[i]) || command[i] == "-mllvm") continue;
    std::vector<std::string> without = command;
    without.erase(without.begin() + static_cast<ptrdiff_t>(i));
    const Result<Plan> other = For(without, folder);
    if (!other.ok()) continue;
    const auto same = std::ranges::find_if(other->jobs, [&](const DriverJob& each) {
      return each.Compiles() && each.source() == jobs[job].source();
    });
    if (same == other->jobs.end()) continue;
    const std::vector<std::string> left = same->NotUnderstoodBy(env);
    const auto gone = [&](const std::string& flag) { return std::ranges::count(left, flag) == 0; };
    if (std::ranges::any_of(flags, gone)) causes.push_back(command[i]);
  }
  return causes.empty() ? flags : causes;
}

}  // namespace optgym
