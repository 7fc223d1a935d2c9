#include "client/search/real_build.h"

namespace optgym::search {

Sequences PolicyFor(const Goal& goal) {
  Sequences policy{goal.env.name(), goal.options, goal.env.compiler_version(), {}, goal.reward};
  for (const char* name : {"runs", kIgnoreOutputOption, kShortcutsOption})
    policy.options.erase(name);
  return policy;
}

bool CanBuild(const Goal& goal, const Program& program) {
  return program.build && (goal.hints.cost() == "ObjectSize" || goal.hints.cost() == "CodeSize" ||
                           goal.hints.cost() == "ObjectTextSizeBytes");
}

Result<Built> Build(const Goal& goal, const Program& program, const Sequences::Entry& entry) {
  std::optional<Sequences> policy;
  if (!entry.moves.empty()) {
    policy = PolicyFor(goal);
    policy->files[program.source] = entry;
  }
  OPTGYM_ASSIGN(const SourceBuild::Built built, program.build->Build(policy));
  return Built{static_cast<double>(built.text +
                                   (goal.hints.cost() == "ObjectTextSizeBytes" ? 0 : built.data)),
               built.warnings};
}

}  // namespace optgym::search
