#ifndef OPTGYM_SERVICE_SESSION_PROBLEM_H_
#define OPTGYM_SERVICE_SESSION_PROBLEM_H_

#include <array>
#include <cstdint>
#include <deque>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "datasets/benchmark.h"
#include "service/async/signal.h"
#include "service/env/compilation_session.h"
#include "service/env/hash.h"
#include "service/session/snapshot_policy.h"
#include "service/session/trail.h"

namespace optgym {

class Backend;

// An action as a client gives it: nothing, a name, or one that needs no looking up.
using RequestedAction = std::variant<std::monostate, std::string, Action>;

// The actions without an index that environments with a default have.
inline constexpr std::array kNamedActions = {std::pair("default", Action::Kind::kDefault),
                                             std::pair("finish", Action::Kind::kFinish)};

class ActionList {
 public:
  ActionList(std::vector<ActionSpec> specs, const EnvSpec& env);

  const std::vector<ActionSpec>& specs() const { return specs_; }
  Result<Action> Resolve(const RequestedAction& requested) const;
  // See ActionSpec::refusal.
  std::string_view RefusalOf(const Action& action) const;
  // For messages: `action "gvn"`, or `pipeline "sroa,gvn"`.
  std::string Describe(const Action& action) const;

 private:
  std::vector<ActionSpec> specs_;
  absl::flat_hash_map<std::string, Action> by_name_;
  bool names_indices_;  // Whether an index means the same in every phase.
};

// An environment that the daemon serves.
struct Env {
  EnvSpec spec;
  Backend* backend;
  std::shared_ptr<const ActionList> actions;

  // Checks `given`, and fills in the defaults.
  Result<Options> CompleteOptions(const Options& given) const;
  Result<const ObservationSpec*> FindObservation(const std::string& name) const;
  // For a name that the spec itself gives, which may be internal.
  const ObservationSpec& Observation(const std::string& name) const;
  Result<const RewardSpec*> FindReward(const std::string& name) const;
};

// With no name, the first.
Result<const Env*> FindEnv(const std::deque<Env>& envs, const std::string& name);

// What episodes start from: an environment, its options and a benchmark.
struct Problem {
  const Env* env = nullptr;
  Options options;
  std::shared_ptr<const Benchmark> benchmark;  // Null if the environment takes none.
  Caller caller = kAnyone;                 // Callers share no workers, and nothing that is cached.
  uint64_t hash = 0;                       // Of the four.
  std::shared_ptr<const Program> program;  // Null if only the action list was wanted.
  std::shared_ptr<const ActionList> actions;
  Trail::Ptr start;
  mutable SnapshotPolicy snapshots;

  // The value of an option, or "" if the environment has none of that name.
  std::string Option(const std::string& name) const;

  // Names one of its states among those of all problems.
  uint64_t Id(const State& state) const { return HashOf(hash, state.key); }
  // Names the states in which `spec` has the same value.
  uint64_t Id(const State& state, const ObservationSpec& spec) const {
    const bool own = state.outcome == 0 || spec.source == Source::kSession;
    return HashOf(hash, own ? state.key : state.outcome);
  }
};

}  // namespace optgym

#endif  // OPTGYM_SERVICE_SESSION_PROBLEM_H_
