#ifndef OPTGYM_SERVICE_DAEMON_EPISODE_ACTION_LIST_H_
#define OPTGYM_SERVICE_DAEMON_EPISODE_ACTION_LIST_H_

#include <array>
#include <string>
#include <variant>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "service/env/spaces.h"
#include "service/env/state.h"

namespace optgym {

struct NamedAction {
  std::string name;
  Options parameters;
  std::vector<std::string> functions;
  Options settings;
};

// An action as a client gives it: nothing, a name, or one that needs no looking up.
using RequestedAction = std::variant<std::monostate, NamedAction, Action>;

// The actions without an index that environments with a default have.
inline constexpr std::array kNamedActions = {std::pair("default", Action::Kind::kDefault),
                                             std::pair("finish", Action::Kind::kFinish)};

// An environment's actions under some options. It never changes, so any thread may use it.
class ActionList {
 public:
  ActionList(std::vector<ActionSpec> specs, const EnvSpec& env);

  const std::vector<ActionSpec>& specs() const { return specs_; }

  // Looks a name up, checks the parameters and fills in their defaults. Whether an index is legal
  // depends on the state, and is checked later.
  Result<Action> Resolve(const RequestedAction& requested) const;

  // See ActionSpec::refusal.
  std::string_view RefusalOf(const Action& action) const;

  // For messages: `action "gvn"`, or `pipeline "sroa,gvn"`.
  std::string Describe(const Action& action) const;

 private:
  Result<Action> Find(const RequestedAction& requested) const;
  // Null unless `action` is an index that stands for one of the list.
  const ActionSpec* SpecOf(const Action& action) const;

  std::vector<ActionSpec> specs_;
  absl::flat_hash_map<std::string, Action> by_name_;
  bool names_indices_;  // Whether an index means the same in every phase.
  bool takes_pipelines_;
  bool takes_functions_;
};

}  // namespace optgym

#endif  // OPTGYM_SERVICE_DAEMON_EPISODE_ACTION_LIST_H_
