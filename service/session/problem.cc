#include "service/session/problem.h"

#include <algorithm>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "service/env/names.h"

namespace optgym {
namespace {

constexpr std::string_view kSeeDescribe = "Describe lists them";

template <typename Spec>
Result<const Spec*> FindSpec(const std::vector<Spec>& specs, const std::string& name,
                             std::string_view kind, const char* reason) {
  const auto found = std::ranges::find(specs, name, &Spec::name);
  if (found != specs.end()) return &*found;
  return Error{Code::kInvalidArgument, reason,
               UnknownName(kind, name, NamesOf(specs), kSeeDescribe)};
}

}  // namespace

ActionList::ActionList(std::vector<ActionSpec> specs, const EnvSpec& env)
    : specs_(std::move(specs)), names_indices_(env.phases.size() <= 1) {
  for (int32_t i = 0; i < std::ssize(specs_); ++i)
    by_name_.emplace(specs_[i].name, Action{.index = i});
  if (env.max_decision_size == 0) return;
  for (const auto& [name, kind] : kNamedActions) by_name_.emplace(name, Action{kind});
}

Result<Action> ActionList::Resolve(const RequestedAction& requested) const {
  if (const auto* action = std::get_if<Action>(&requested)) return *action;
  const auto* name = std::get_if<std::string>(&requested);
  if (name == nullptr) {
    return Error{Code::kInvalidArgument, "UNKNOWN_ACTION",
                 "an action is empty; give it a name, an index, a pipeline or a policy"};
  }
  if (const auto found = by_name_.find(*name); found != by_name_.end()) return found->second;
  std::vector<std::string> known = NamesOf(specs_);
  for (const auto& [each, kind] : kNamedActions) {
    if (by_name_.contains(each)) known.emplace_back(each);
  }
  return Error{Code::kInvalidArgument, "UNKNOWN_ACTION",
               UnknownName("action", *name, known,
                           "Describe lists them, and other passes can be given as a pipeline")};
}

std::string_view ActionList::RefusalOf(const Action& action) const {
  const bool listed = action.kind == Action::Kind::kIndex && names_indices_ && action.index >= 0 &&
                      action.index < std::ssize(specs_);
  return listed ? specs_[action.index].refusal : std::string_view();
}

std::string ActionList::Describe(const Action& action) const {
  if (action.kind == Action::Kind::kPipeline) return "pipeline " + Quote(action.text);
  if (!action.text.empty()) return "policy " + Quote(action.text);
  for (const auto& [name, kind] : kNamedActions) {
    if (kind == action.kind) return "action " + Quote(name);
  }
  if (!names_indices_ || action.index < 0 || action.index >= std::ssize(specs_)) {
    return absl::StrCat("action ", action.index);
  }
  return "action " + Quote(specs_[action.index].name);
}

Result<Options> Env::CompleteOptions(const Options& given) const {
  Options options = given;
  for (const auto& [name, value] : given) {
    OPTGYM_ASSIGN(const OptionSpec* option, FindSpec(spec.options, name, "option", "BAD_OPTION"));
    if (!option->choices.empty() && std::ranges::count(option->choices, value) == 0) {
      return Error{Code::kInvalidArgument, "BAD_OPTION",
                   UnknownName(name, value, option->choices, kSeeDescribe)};
    }
    if (option->range.empty()) continue;
    if (int64_t number = 0; !absl::SimpleAtoi(value, &number) || number < option->range[0] ||
                            number > option->range[1]) {
      return Error{
          Code::kInvalidArgument, "BAD_OPTION",
          absl::StrCat("option ", name, " is ", Quote(value), "; give a whole number from ",
                       option->range[0], " to ", option->range[1])};
    }
  }
  for (const OptionSpec& option : spec.options) options.emplace(option.name, option.default_value);
  return options;
}

Result<const ObservationSpec*> Env::FindObservation(const std::string& name) const {
  const auto found = std::ranges::find(spec.observations, name, &ObservationSpec::name);
  if (found != spec.observations.end() && !found->internal) return &*found;
  std::vector<std::string> known;
  for (const ObservationSpec& each : spec.observations) {
    if (!each.internal) known.push_back(each.name);
  }
  return Error{Code::kInvalidArgument, "UNKNOWN_OBSERVATION",
               UnknownName("observation", name, known, kSeeDescribe)};
}

const ObservationSpec& Env::Observation(const std::string& name) const {
  return *std::ranges::find(spec.observations, name, &ObservationSpec::name);
}

Result<const Env*> FindEnv(const std::deque<Env>& envs, const std::string& name) {
  std::vector<std::string> known;
  for (const Env& env : envs) {
    if (name.empty() || env.spec.name == name) return &env;
    known.push_back(env.spec.name);
  }
  return Error{Code::kInvalidArgument, "UNKNOWN_ENV",
               UnknownName("environment", name, known, "Describe lists them")};
}

std::string Problem::Option(const std::string& name) const {
  const auto found = options.find(name);
  return found == options.end() ? "" : found->second;
}

Result<const RewardSpec*> Env::FindReward(const std::string& name) const {
  return FindSpec(spec.rewards, name, "reward", "UNKNOWN_REWARD");
}

}  // namespace optgym
