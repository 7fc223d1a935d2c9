#include "client/search/goal.h"

#include "service/env/names.h"

namespace optgym::search {
namespace {

constexpr const char* kSearchingRuns = "3";

bool IsAboutSpeed(const std::string& cost) {
  return cost.starts_with("Runtime") || cost == "ExecutedCost" || cost == "PredictedLogTime";
}

void FillInOptions(Goal& goal) {
  for (const v1::Option& option : goal.env.options()) {
    const std::string& name = option.name();
    if (name == "level") {
      const bool for_size = option.default_value() == "Oz";
      goal.options.emplace(name,
                           for_size && IsAboutSpeed(goal.cost) ? "O3" : option.default_value());
    }
    if (name == "tool") goal.options.emplace(name, "clang");  // As in a build.
    if (name == "runs" && goal.timed) goal.options.emplace(name, kSearchingRuns);
  }
}

void FindBaseline(Goal& goal, const v1::RewardSpace& chosen) {
  goal.rival = "the start";
  if (goal.has_pipelines()) goal.rival = "-" + (goal.timed ? "O3" : goal.level());
  if (goal.has_default()) goal.rival = "LLVM's own choices";
  for (const v1::RewardSpace& each : goal.env.rewards()) {
    if (goal.timed || each.cost() != chosen.cost() || each.baseline().empty()) continue;
    if (goal.has_default() || each.baseline().ends_with(goal.level()))
      goal.baseline = each.baseline();
  }
}

}  // namespace

Result<Goal> Goal::For(const Connection& connection, const std::string& env,
                       const std::string& reward, Options options) {
  v1::DescribeRequest request;
  request.set_env(env);
  request.mutable_options()->insert(options.begin(), options.end());
  OPTGYM_ASSIGN(const auto described, connection.Call(&v1::Gym::Stub::Describe, request));
  Goal goal{.env = described.envs(0),
            .options = std::move(options),
            .cores = described.stats().at("cores")};
  std::vector<std::string> known;
  for (const v1::RewardSpace& each : goal.env.rewards()) {
    known.push_back(each.name());
    if (each.name() != reward && !reward.empty()) continue;
    goal.reward = each.name();
    goal.timed = !each.deterministic() && goal.Offers("RuntimeRatio");
    goal.cost = goal.timed ? "RuntimeRatio" : each.cost();
    FillInOptions(goal);
    FindBaseline(goal, each);
    return goal;
  }
  return BadFlag(UnknownName("reward", reward, known, "Describe lists them"));
}

bool Goal::Offers(const std::string& observation) const {
  return std::ranges::count(env.observations(), observation, &v1::ObservationSpace::name) > 0;
}

}  // namespace optgym::search
