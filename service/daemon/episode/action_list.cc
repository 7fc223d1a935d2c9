#include "service/daemon/episode/action_list.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "service/base/names.h"
#include "service/env/spec_check.h"

namespace optgym {

ActionList::ActionList(std::vector<ActionSpec> specs, const EnvSpec& env)
    : specs_(std::move(specs)),
      names_indices_(env.phases.size() <= 1),
      takes_pipelines_(env.takes_pipelines),
      takes_functions_(env.takes_functions) {
  for (int32_t i = 0; i < std::ssize(specs_); ++i)
    by_name_.emplace(specs_[i].name, Action{.index = i});
  if (env.max_decision_size == 0) return;
  for (const auto& [name, kind] : kNamedActions) by_name_.emplace(name, Action{kind});
}

Result<Action> ActionList::Find(const RequestedAction& requested) const {
  if (const auto* action = std::get_if<Action>(&requested)) return *action;
  const auto* named = std::get_if<NamedAction>(&requested);
  if (named == nullptr) {
    return Error{Code::kInvalidArgument, "UNKNOWN_ACTION",
                 "an action is empty; give it a name, an index, a pipeline, a policy or settings"};
  }
  if (const auto found = by_name_.find(named->name); found != by_name_.end()) {
    Action action = found->second;
    action.parameters = named->parameters;
    action.functions = named->functions;
    action.settings = named->settings;
    return action;
  }
  std::vector<std::string> known = NamesOf(specs_);
  for (const auto& [each, kind] : kNamedActions) {
    if (by_name_.contains(each)) known.emplace_back(each);
  }
  return Error{Code::kInvalidArgument, "UNKNOWN_ACTION",
               UnknownName("action", named->name, known,
                           takes_pipelines_
                               ? "Describe lists them, and other passes can be given as a pipeline"
                               : "Describe lists them")};
}

Result<Action> ActionList::Resolve(const RequestedAction& requested) const {
  OPTGYM_ASSIGN(Action action, Find(requested));
  if (action.has_scope() && (!takes_functions_ || action.kind == Action::Kind::kFinish)) {
    return Error{Code::kInvalidArgument, "BAD_PARAMETER",
                 Describe(action) + " takes no functions or settings in this environment"};
  }
  std::ranges::sort(action.functions);
  action.functions.erase(std::ranges::unique(action.functions).begin(), action.functions.end());
  if (action.kind == Action::Kind::kPipeline && !takes_pipelines_) {
    return Error{Code::kInvalidArgument, "BAD_PIPELINE",
                 "this environment has no pipelines; give a name or an index"};
  }
  if (const ActionSpec* spec = SpecOf(action); spec != nullptr && !spec->parameters.empty()) {
    OPTGYM_ASSIGN(action.parameters,
                  CompleteValues(spec->parameters, action.parameters, "parameter"));
  } else if (!action.parameters.empty()) {
    return Error{Code::kInvalidArgument, "BAD_PARAMETER",
                 Describe(action) + " takes no parameters"};
  }
  return action;
}

const ActionSpec* ActionList::SpecOf(const Action& action) const {
  const bool listed = action.kind == Action::Kind::kIndex && names_indices_ && action.index >= 0 &&
                      action.index < std::ssize(specs_);
  return listed ? &specs_[action.index] : nullptr;
}

std::string_view ActionList::RefusalOf(const Action& action) const {
  const ActionSpec* spec = SpecOf(action);
  return spec != nullptr && !action.has_scope() ? spec->refusal : std::string_view();
}

std::string ActionList::Describe(const Action& action) const {
  if (action.kind == Action::Kind::kPipeline && action.text.empty() && !action.settings.empty())
    return "an action of settings alone";
  if (action.kind == Action::Kind::kPipeline) return "pipeline " + Quote(action.text);
  if (!action.text.empty()) return "policy " + Quote(action.text);
  for (const auto& [name, kind] : kNamedActions) {
    if (kind == action.kind) return "action " + Quote(name);
  }
  const ActionSpec* spec = SpecOf(action);
  return spec != nullptr ? "action " + Quote(spec->name) : absl::StrCat("action ", action.index);
}

}  // namespace optgym
