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

ActionList::ActionList(std::vector<ActionSpec> specs) : specs_(std::move(specs)) {
  for (const ActionSpec& spec : specs_) indices_.emplace(spec.name, &spec - specs_.data());
}

Result<Action> ActionList::Resolve(const RequestedAction& requested) const {
  if (const auto* index = std::get_if<int32_t>(&requested)) return Action{*index};
  if (const auto* pipeline = std::get_if<PipelineText>(&requested))
    return Action{0, pipeline->text};
  const auto* name = std::get_if<std::string>(&requested);
  if (name == nullptr) {
    return Error{Code::kInvalidArgument, "UNKNOWN_ACTION",
                 "an action is empty; give it a name, an index or a pipeline"};
  }
  if (const auto found = indices_.find(*name); found != indices_.end())
    return Action{found->second};
  return Error{Code::kInvalidArgument, "UNKNOWN_ACTION",
               UnknownName("action", *name, NamesOf(specs_),
                           "Describe lists them, and other passes can be given as a pipeline")};
}

std::string ActionList::Describe(const Action& action) const {
  if (action.pipeline) return "pipeline " + Quote(*action.pipeline);
  if (action.index < 0 || action.index >= std::ssize(specs_)) {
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

std::string Problem::Option(const std::string& name) const {
  const auto found = options.find(name);
  return found == options.end() ? "" : found->second;
}

Result<const RewardSpec*> Env::FindReward(const std::string& name) const {
  return FindSpec(spec.rewards, name, "reward", "UNKNOWN_REWARD");
}

}  // namespace optgym
