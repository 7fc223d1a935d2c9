#include "service/session/episode.h"

#include <algorithm>

#include "service/env/divisor.h"
#include "service/env/models.h"
#include "service/session/observer.h"

namespace optgym {
namespace {

void AddOnce(std::vector<const ObservationSpec*>& specs, const ObservationSpec* spec) {
  if (std::ranges::count(specs, spec) == 0) specs.push_back(spec);
}

bool IsTimed(const ObservationSpec& cost) {
  return cost.source == Source::kTimes || cost.source == Source::kTimeRatio;
}

// A hash of the object file of the observer's state or, with `start`, of the start of the episode
// with those options.
Task<Result<uint64_t>> HashOfObject(Observer& observer, const Options* start) {
  const ObservationSpec& spec = observer.problem().env->Observation(kObjectObservation);
  if (start != nullptr) {
    OPTGYM_CO_ASSIGN(const Value object, co_await observer.AtStart(spec, *start));
    co_return HashOf(object.bytes());
  }
  OPTGYM_CO_ASSIGN(const Value object, co_await observer.Get(spec));
  co_return HashOf(object.bytes());
}

// Names the states that have one cost: that of the observer or, with `at_start`, the episode's
// first. A time belongs to the object file, which many states share.
Task<Result<uint64_t>> CostId(Observer& observer, const ObservationSpec& cost, bool at_start) {
  const Options same;
  if (IsTimed(cost)) co_return co_await HashOfObject(observer, at_start ? &same : nullptr);
  const Problem& problem = observer.problem();
  const State& state = at_start ? problem.start->state() : observer.state();
  co_return cost.deterministic || state.outcome != 0 ? problem.Id(state, cost) : state.look;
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
    reward.cost = &env.Observation(reward.spec->cost);
    if (!reward.spec->baseline.empty()) reward.baseline = &env.Observation(reward.spec->baseline);
    report.rewards.push_back(reward);
    AddOnce(report.needed, reward.cost);
    if (reward.spec->at_end) AddOnce(report.needed, reward.baseline);  // To be timed in turn.
  }
  return std::make_shared<const Report>(std::move(report));
}

Episode::Episode(Core& core, std::shared_ptr<const Problem> problem,
                 std::shared_ptr<const Report> report, std::shared_ptr<const Problem> plain)
    : core_(core),
      problem_(std::move(problem)),
      report_(std::move(report)),
      trail_(problem_->start),
      accounts_(report_->rewards.size()),
      plain_{plain, plain ? plain->start : nullptr} {}

Result<std::vector<Action>> Episode::Resolve(const std::vector<RequestedAction>& requested) const {
  OPTGYM_TRY(CheckLimit("steps in an episode", step_ + std::ssize(requested),
                        core_.limits.max_episode_steps, "max-episode-steps"));
  std::vector<Action> actions;
  actions.reserve(requested.size());
  for (const RequestedAction& each : requested) {
    OPTGYM_ASSIGN(Action action, problem_->actions->Resolve(each));
    OPTGYM_TRY(CheckLimit("bytes of pipeline", std::ssize(action.text),
                          core_.limits.max_pipeline_bytes, "max-pipeline-bytes"));
    OPTGYM_TRY(CheckNesting(action.text, core_.limits));
    if (action.kind == Action::Kind::kFinish && !std::holds_alternative<std::string>(each)) {
      OPTGYM_TRY(FindModel(core_.models.folders(), action.text));
    }
    actions.push_back(std::move(action));
  }
  return actions;
}

Task<Status> Episode::OpenAccounts(Cancellation& cancellation) {
  Observer observer(core_, problem_, trail_, WorkerPool::kNobody, report_->needed, cancellation);
  for (size_t i = 0; i < accounts_.size(); ++i) {
    if (report_->rewards[i].spec->at_end) continue;
    // A failure will be met again, and reported, when the reward is next due.
    std::ignore = co_await Earn(observer, report_->rewards[i], accounts_[i]);
  }
  co_return cancellation.cancelled() ? Status(Cancelled()) : Status();
}

Task<Result<Timestep>> Episode::Step(std::span<const Action> actions, uint64_t owner,
                                     Cancellation& cancellation, const Report* instead) {
  return Advance(actions, /*to_end=*/false, instead != nullptr ? *instead : *report_, owner,
                 cancellation);
}

Task<Result<Timestep>> Episode::Play(std::vector<Action> actions, Cancellation& cancellation) {
  const auto given = static_cast<int32_t>(actions.size());
  const bool to_end = problem_->env->spec.max_decision_size > 0;
  if (to_end) actions.push_back({Action::Kind::kFinish});
  OPTGYM_CO_ASSIGN(Timestep timestep,
                   co_await Advance(actions, to_end, *report_, WorkerPool::kNobody, cancellation));
  timestep.step = std::min(timestep.step, given);
  co_return timestep;
}

Task<Result<Timestep>> Episode::Advance(std::span<const Action> actions, bool to_end,
                                        const Report& shown, uint64_t owner,
                                        Cancellation& cancellation) {
  Observer observer(core_, problem_, trail_, owner, shown.needed, cancellation);
  Walk& walk = observer.walk();
  OPTGYM_CO_TRY(co_await walk.Apply(actions, shown.needed, to_end));
  PlainEpisode plain = plain_;
  if (plain.problem) {
    OPTGYM_CO_ASSIGN(plain.trail, co_await CrossCheck(core_, observer, plain_, actions,
                                                      WorkerPool::SecondOf(owner), cancellation));
  }
  Timestep timestep = co_await Observations(observer, shown);
  const bool ended = !observer.state().decision && !actions.empty();
  std::vector<std::optional<Account>> accounts = accounts_;
  for (size_t i = 0; i < accounts.size(); ++i) {
    const Report::Reward& reward = report_->rewards[i];
    Result<double> earned = 0.0;
    if (!reward.spec->at_end) earned = co_await Earn(observer, reward, accounts[i]);
    if (reward.spec->at_end && ended) earned = co_await EarnAtEnd(observer, reward);
    timestep.rewards.emplace_back(reward.spec->name, std::move(earned));
  }
  if (cancellation.cancelled()) co_return Cancelled();
  // What happened before the first decision is told by Reset, and by Evaluate.
  if (step_ == 0 && (to_end || actions.empty())) timestep.notices = trail_->state().notices;
  std::ranges::copy(walk.notices(), std::back_inserter(timestep.notices));
  trail_ = walk.trail();
  plain_ = std::move(plain);
  accounts_ = std::move(accounts);
  step_ += walk.taken();
  timestep.step = step_;
  co_return timestep;
}

Task<Result<Timestep>> Episode::Observe(const std::vector<std::string>& names, uint64_t owner,
                                        Cancellation& cancellation) const {
  OPTGYM_CO_ASSIGN(const auto report,
                   names.empty() ? report_ : Report::For(*problem_->env, names, {}));
  Observer observer(core_, problem_, trail_, owner, report->observations, cancellation);
  Timestep timestep = co_await Observations(observer, *report);
  if (cancellation.cancelled()) co_return Cancelled();
  co_return timestep;
}

Task<Timestep> Episode::Observations(Observer& observer, const Report& report) const {
  const State& state = observer.state();
  Timestep timestep{.step = step_,
                    .changed = observer.walk().changed(),
                    .decision = state.decision,
                    .done_reason = state.done_reason};
  for (const ObservationSpec* spec : report.observations) {
    timestep.observations.emplace_back(spec->name, co_await observer.Get(*spec));
  }
  co_return timestep;
}

Task<Result<Episode::Account>> Episode::OpenAccount(Observer& observer,
                                                    const Report::Reward& reward) {
  OPTGYM_CO_ASSIGN(const Value start, co_await observer.AtStart(*reward.cost, {}));
  OPTGYM_CO_ASSIGN(const uint64_t id, co_await CostId(observer, *reward.cost, /*at_start=*/true));
  const double cost = start.AsNumber();
  Account account{{id, cost}, {id, cost}, 1};
  if (reward.spec->scale == Scale::kStart) account.divisor = std::max(cost, 1.0);
  if (reward.spec->scale == Scale::kGainToOne) account.divisor = std::max(cost - 1, 0.1);
  if (reward.spec->scale == Scale::kBaselineGain) {
    OPTGYM_CO_ASSIGN(const Value baseline, co_await observer.Get(*reward.baseline));
    account.divisor = GainDivisor(cost, baseline.AsNumber());
  }
  co_return account;
}

Task<Result<double>> Episode::Earn(Observer& observer, const Report::Reward& reward,
                                   std::optional<Account>& account) {
  const State& state = observer.state();
  if (state.forfeit) co_return *state.forfeit;
  if (!account) {
    OPTGYM_CO_ASSIGN(account, co_await OpenAccount(observer, reward));
  }
  OPTGYM_CO_ASSIGN(const uint64_t here,
                   co_await CostId(observer, *reward.cost, /*at_start=*/false));
  // Timing the same program again would only add noise.
  if (here == account->last.id) co_return 0.0;
  Cost now = account->start;
  if (here != now.id) {
    OPTGYM_CO_ASSIGN(const Value value, co_await observer.Get(*reward.cost));
    now = {here, value.AsNumber()};
  }
  co_return (std::exchange(account->last, now).value - now.value) / account->divisor;
}

Task<Result<double>> Episode::EarnAtEnd(Observer& observer, const Report::Reward& reward) {
  OPTGYM_CO_ASSIGN(const Value cost, co_await observer.Get(*reward.cost));
  OPTGYM_CO_ASSIGN(const Value baseline, co_await observer.Get(*reward.baseline));
  if (IsTimed(*reward.cost)) {
    OPTGYM_CO_ASSIGN(const uint64_t own, co_await HashOfObject(observer, nullptr));
    OPTGYM_CO_ASSIGN(const uint64_t rivals,
                     co_await HashOfObject(observer, &reward.baseline->baseline));
    if (own == rivals) co_return 0.0;
  }
  const double start = baseline.AsNumber();
  const bool share = reward.spec->scale == Scale::kStart && start > 0;
  co_return (start - cost.AsNumber()) / (share ? start : 1);
}

}  // namespace optgym
