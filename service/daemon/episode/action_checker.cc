#include "service/daemon/episode/action_checker.h"

#include "service/base/files/paths.h"
#include "service/env/models.h"

namespace optgym {
namespace {

// A list of all the functions of a C++ file is much longer than any pipeline.
constexpr int64_t kScopeInPipelines = 16;

}  // namespace

Result<std::vector<Action>> ActionChecker::Check(
    const Episode& episode, const std::vector<RequestedAction>& requested) const {
  OPTGYM_TRY(CheckLimit("steps in an episode", episode.step() + std::ssize(requested),
                        limits_.max_episode_steps, "max-episode-steps"));
  const int64_t longest = limits_.max_pipeline_bytes;
  std::vector<Action> actions;
  actions.reserve(requested.size());
  for (const RequestedAction& each : requested) {
    OPTGYM_ASSIGN(Action action, episode.problem().actions->Resolve(each));
    OPTGYM_TRY(
        CheckLimit("bytes of pipeline", std::ssize(action.text), longest, "max-pipeline-bytes"));
    OPTGYM_TRY(CheckNesting(action.text, limits_));
    for (const auto& [name, value] : action.parameters) {
      OPTGYM_TRY(
          CheckLimit("bytes in a parameter", std::ssize(value), longest, "max-pipeline-bytes"));
    }
    OPTGYM_TRY(CheckLimit("bytes of functions and settings in an action", ScopeBytes(action),
                          kScopeInPipelines * longest, "max-pipeline-bytes"));
    if (action.kind == Action::Kind::kFinish && !std::holds_alternative<NamedAction>(each)) {
      OPTGYM_ASSIGN(const std::string path, FindModel(model_folders_, action.text));
      if (action.text.starts_with("user-")) NoteUse(path);
    }
    actions.push_back(std::move(action));
  }
  return actions;
}

}  // namespace optgym
