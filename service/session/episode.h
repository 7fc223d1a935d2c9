#ifndef OPTGYM_SERVICE_SESSION_EPISODE_H_
#define OPTGYM_SERVICE_SESSION_EPISODE_H_

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "service/session/core.h"
#include "service/session/cross_check.h"

namespace optgym {

class Observer;

// What an episode reports after a call. The names live as long as the Engine.
struct Timestep {
  std::string session;
  int32_t step = 0;
  bool changed = false;
  bool closed = false;  // The answer to Close, which has only the session.
  std::optional<Decision> decision;
  std::string done_reason;
  std::vector<std::string> notices;
  std::vector<std::pair<std::string_view, Result<Value>>> observations;
  std::vector<std::pair<std::string_view, Result<double>>> rewards;
};

// What Reset asked for.
struct Report {
  static Result<std::shared_ptr<const Report>> For(const Env& env,
                                                   const std::vector<std::string>& observations,
                                                   const std::vector<std::string>& rewards);

  struct Reward {
    const RewardSpec* spec;
    const ObservationSpec* cost;
    const ObservationSpec* baseline;  // Null if its scale needs none.
  };
  std::vector<const ObservationSpec*> observations;
  std::vector<Reward> rewards;
  std::vector<const ObservationSpec*> needed;  // The observations and the costs, each once.
};

// An episode as a value. Each method takes the `owner` whose worker it may use
// (see Lease). One call at a time.
class Episode {
 public:
  // With `plain`, every step is also taken in that problem, and fails if the two differ.
  Episode(Core& core, std::shared_ptr<const Problem> problem, std::shared_ptr<const Report> report,
          std::shared_ptr<const Problem> plain = nullptr);

  const Problem& problem() const { return *problem_; }
  int32_t step() const { return step_; }
  Episode Fork() const {
    trail_->last().shared = true;
    return *this;
  }

  Result<std::vector<Action>> Resolve(const std::vector<RequestedAction>& requested) const;
  // Measures now what its rewards will be compared with, so that copies of it need not.
  Task<Status> OpenAccounts(Cancellation& cancellation);
  // Applies all of `actions` or none, and reports. With none, the rewards are zero. `instead`
  // names other observations than Reset did.
  Task<Result<Timestep>> Step(std::span<const Action> actions, uint64_t owner,
                              Cancellation& cancellation, const Report* instead = nullptr);
  // The same, for a whole episode. If its environment has a default, that takes the decisions that
  // are left, and actions past the end are ignored.
  Task<Result<Timestep>> Play(std::vector<Action> actions, Cancellation& cancellation);
  // Reports observations alone: those named, or else those of the Report.
  Task<Result<Timestep>> Observe(const std::vector<std::string>& names, uint64_t owner,
                                 Cancellation& cancellation) const;

 private:
  struct Cost {
    uint64_t id;  // Shared by the states that have this cost.
    double value;
  };
  // A reward's bookkeeping, filled in when it is first needed.
  struct Account {
    Cost start;
    Cost last;       // Of the state that was last rewarded.
    double divisor;  // See Scale.
  };

  Task<Result<Timestep>> Advance(std::span<const Action> actions, bool to_end, const Report& shown,
                                 uint64_t owner, Cancellation& cancellation);
  Task<Timestep> Observations(Observer& observer, const Report& report) const;
  static Task<Result<Account>> OpenAccount(Observer& observer, const Report::Reward& reward);
  static Task<Result<double>> Earn(Observer& observer, const Report::Reward& reward,
                                   std::optional<Account>& account);
  static Task<Result<double>> EarnAtEnd(Observer& observer, const Report::Reward& reward);

  Core& core_;
  std::shared_ptr<const Problem> problem_;
  std::shared_ptr<const Report> report_;
  Trail::Ptr trail_;
  int32_t step_ = 0;
  std::vector<std::optional<Account>> accounts_;
  PlainEpisode plain_;
};

}  // namespace optgym

#endif  // OPTGYM_SERVICE_SESSION_EPISODE_H_
