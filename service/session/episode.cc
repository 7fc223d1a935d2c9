#include "service/session/episode.h"

#include <algorithm>
#include <ranges>

#include "absl/strings/str_join.h"
#include "service/session/open.h"
#include "service/session/walk.h"

namespace optgym {
namespace {

void AddOnce(std::vector<const ObservationSpec*>& specs, const ObservationSpec* spec) {
  if (std::ranges::count(specs, spec) == 0) specs.push_back(spec);
}

Value JoinRecipes(const EnvSpec& spec, const Trail& trail) {
  std::vector<std::string_view> recipes;
  for (const Trail* link = &trail; link->earlier() != nullptr; link = link->earlier()) {
    recipes.push_back(link->last().recipe);
  }
  recipes.push_back(spec.recipe_prologue);
  return Value::Of(absl::StrJoin(recipes.rbegin(), recipes.rend(), spec.recipe_separator));
}

}  // namespace

Result<std::shared_ptr<const Report>> Report::For(const Env& env,
                                                  const std::vector<std::string>& observations,
                                                  const std::vector<std::string>& rewards) {
  Report report;
  for (const std::string& name : observations) {
    OPTGYM_ASSIGN(const ObservationSpec* spec, env.FindObservation(name));
    AddOnce(report.observations, spec);
  }
  report.needed = report.observations;
  for (const std::string& name : rewards) {
    Reward reward{};
    OPTGYM_ASSIGN(reward.spec, env.FindReward(name));
    if (std::ranges::count(report.rewards, reward.spec, &Reward::spec) > 0) continue;
    OPTGYM_ASSIGN(reward.cost, env.FindObservation(reward.spec->cost));
    if (!reward.spec->baseline.empty()) {
      OPTGYM_ASSIGN(reward.baseline, env.FindObservation(reward.spec->baseline));
    }
    report.rewards.push_back(reward);
    AddOnce(report.needed, reward.cost);
  }
  return std::make_shared<const Report>(std::move(report));
}

Episode::Episode(Core& core, std::shared_ptr<const Problem> problem,
                 std::shared_ptr<const Report> report)
    : core_(core),
      problem_(std::move(problem)),
      report_(std::move(report)),
      trail_(problem_->start),
      accounts_(report_->rewards.size()) {}

Result<std::vector<Action>> Episode::Resolve(const std::vector<RequestedAction>& requested) const {
  OPTGYM_TRY(CheckLimit("steps in an episode", step_ + std::ssize(requested),
                        core_.limits.max_episode_steps, "max-episode-steps"));
  std::vector<Action> actions;
  actions.reserve(requested.size());
  for (const RequestedAction& each : requested) {
    OPTGYM_ASSIGN(Action action, problem_->actions->Resolve(each));
    if (action.pipeline) {
      OPTGYM_TRY(CheckLimit("bytes of pipeline", std::ssize(*action.pipeline),
                            core_.limits.max_pipeline_bytes, "max-pipeline-bytes"));
    }
    actions.push_back(std::move(action));
  }
  return actions;
}

Task<Result<Timestep>> Episode::Step(std::span<const Action> actions, uint64_t owner,
                                     Cancellation& cancellation) {
  Walk walk(core_, *problem_, trail_, owner, cancellation);
  OPTGYM_CO_TRY(co_await walk.Apply(actions, report_->needed));
  Timestep timestep = co_await Observations(walk, *report_, cancellation);
  std::vector<std::optional<Account>> accounts = accounts_;
  for (size_t i = 0; i < accounts.size(); ++i) {
    const Report::Reward& reward = report_->rewards[i];
    timestep.rewards.emplace_back(reward.spec->name,
                                  co_await Earn(walk, reward, accounts[i], cancellation));
  }
  if (cancellation.cancelled()) co_return Cancelled();
  trail_ = walk.trail();
  accounts_ = std::move(accounts);
  step_ += static_cast<int32_t>(actions.size());
  timestep.step = step_;
  co_return timestep;
}

Task<Result<Timestep>> Episode::Observe(const std::vector<std::string>& names, uint64_t owner,
                                        Cancellation& cancellation) const {
  OPTGYM_CO_ASSIGN(const auto report,
                   names.empty() ? report_ : Report::For(*problem_->env, names, {}));
  Walk walk(core_, *problem_, trail_, owner, cancellation);
  Timestep timestep = co_await Observations(walk, *report, cancellation);
  if (cancellation.cancelled()) co_return Cancelled();
  co_return timestep;
}

Task<Timestep> Episode::Observations(Walk& walk, const Report& report,
                                     Cancellation& cancellation) const {
  const State& state = walk.trail()->state();
  Timestep timestep{.step = step_,
                    .changed = walk.changed(),
                    .decision = state.decision,
                    .done_reason = state.done_reason};
  for (const ObservationSpec* spec : report.observations) {
    timestep.observations.emplace_back(spec->name, co_await Measure(walk, *spec, cancellation));
  }
  co_return timestep;
}

Task<Result<Value>> Episode::Measure(Walk& walk, const ObservationSpec& spec,
                                     Cancellation& cancellation) const {
  if (spec.source == Source::kRecipe) co_return JoinRecipes(problem_->env->spec, *walk.trail());
  if (spec.source != Source::kBaseline) co_return co_await walk.Observe(spec);
  walk.Pause();
  OPTGYM_CO_ASSIGN(const ObservationSpec* of, problem_->env->FindObservation(spec.of));
  co_return co_await AtStart(*of, spec.baseline, cancellation);
}

Task<Result<Value>> Episode::AtStart(const ObservationSpec& spec, const Options& changes,
                                     Cancellation& cancellation) const {
  std::shared_ptr<const Problem> problem = problem_;
  if (!changes.empty()) {
    Options options = changes;
    options.insert(problem_->options.begin(), problem_->options.end());
    OPTGYM_CO_ASSIGN(problem, co_await OpenProblem(core_, *problem_->env, std::move(options),
                                                   problem_->benchmark, cancellation));
  }
  Walk walk(core_, *problem, problem->start, WorkerPool::kNobody, cancellation);
  co_return co_await walk.Observe(spec);
}

Task<Result<Episode::Account>> Episode::OpenAccount(const Report::Reward& reward,
                                                    Cancellation& cancellation) const {
  OPTGYM_CO_ASSIGN(const Value start, co_await AtStart(*reward.cost, {}, cancellation));
  const double cost = start.AsNumber();
  if (reward.spec->scale == Scale::kNone) co_return Account{cost, 1};
  if (reward.spec->scale == Scale::kStart) co_return Account{cost, std::max(cost, 1.0)};
  OPTGYM_CO_ASSIGN(const Value baseline,
                   co_await AtStart(*reward.cost, reward.baseline->baseline, cancellation));
  co_return Account{cost, std::max(cost - baseline.AsNumber(), 1.0)};
}

Task<Result<double>> Episode::Earn(Walk& walk, const Report::Reward& reward,
                                   std::optional<Account>& account,
                                   Cancellation& cancellation) const {
  if (const std::optional<Error>& forfeit = walk.trail()->state().forfeit) co_return *forfeit;
  OPTGYM_CO_ASSIGN(const Value value, co_await Measure(walk, *reward.cost, cancellation));
  if (!account) {
    walk.Pause();
    OPTGYM_CO_ASSIGN(account, co_await OpenAccount(reward, cancellation));
  }
  const double cost = value.AsNumber();
  co_return (std::exchange(account->cost, cost) - cost) / account->divisor;
}

}  // namespace optgym
