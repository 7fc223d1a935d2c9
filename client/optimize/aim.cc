#include "client/optimize/aim.h"

namespace optgym::optimize {

Result<std::optional<fs::path>> Workbench::Build(const Sequences& policy) const {
  const Result<fs::path> binary = replay.Binary(policy);
  if (!binary.ok() && binary.error().reason == "BUILD_FAILED") return {std::nullopt};
  OPTGYM_TRY(Result(binary));
  OPTGYM_ASSIGN(const auto loss, hazards.FindLoss(*binary));
  return loss ? std::nullopt : std::optional(*binary);
}

Result<std::optional<Sequences>> Workbench::WithChoices(std::set<std::string> choices) {
  std::erase_if(choices, [&](const std::string& name) { return banned.contains(name); });
  ++report.candidates;
  while (!interrupted) {
    Sequences policy = blank;
    policy.build.names = choices;
    const Result<fs::path> binary = replay.Binary(policy);
    if (!binary.ok() && binary.error().reason == "BUILD_FAILED") break;
    OPTGYM_TRY(Result(binary));
    OPTGYM_ASSIGN(const auto loss, hazards.FindLoss(*binary));
    if (!loss) return {std::move(policy)};
    const std::string because = "the binary would lose " + loss->symbol;
    if (choices.contains("lto") && !loss->file.empty() &&
        blank.build.spared[loss->file].insert("lto").second) {
      report.dropped.push_back({loss->file, "lto", because});
    } else if (choices.erase("gc-sections") > 0) {
      banned.insert("gc-sections");
      report.dropped.push_back({"", "gc-sections", because});
    } else {
      break;
    }
  }
  return {std::nullopt};
}

}  // namespace optgym::optimize
