#include "service/env/state.h"

#include <algorithm>

#include "service/base/hash.h"

namespace optgym {

uint64_t HashOfAction(const Action& action) {
  Hash hash;
  hash.Add(static_cast<uint64_t>(action.kind), action.index);
  if (!action.text.empty()) hash.Add(action.text);
  for (const auto& [name, value] : action.parameters) hash.Add(name, value);
  for (const std::string& function : action.functions) hash.Add(1, function);
  for (const auto& [name, value] : action.settings) hash.Add(2, name, value);
  return hash.value();
}

int64_t ScopeBytes(const Action& action) {
  int64_t bytes = 0;
  for (const std::string& function : action.functions) bytes += std::ssize(function) + 1;
  for (const auto& [name, value] : action.settings)
    bytes += std::ssize(name) + std::ssize(value) + 2;
  return bytes;
}

Status CheckLegal(const State& state, const Action& action) {
  if (!state.decision) {
    return Error{Code::kFailedPrecondition, "EPISODE_DONE",
                 "the episode is done (" + state.done_reason + "); Reset to start another"};
  }
  const Decision& decision = *state.decision;
  if (action.kind != Action::Kind::kIndex) return {};
  if (action.index < 0 || action.index >= decision.size) {
    return Error{Code::kInvalidArgument, "BAD_INDEX",
                 "action index " + std::to_string(action.index) + " is out of range; use 0 to " +
                     std::to_string(decision.size - 1)};
  }
  if (!decision.legal.empty() && !std::ranges::binary_search(decision.legal, action.index)) {
    return Error{Code::kInvalidArgument, "ILLEGAL_ACTION",
                 "action index " + std::to_string(action.index) +
                     " is not legal now; choose from decision.legal"};
  }
  return {};
}

Action Concrete(const State& state, const Action& action) {
  if (action.kind != Action::Kind::kDefault) return action;
  return {.index = *state.decision->default_index};
}

}  // namespace optgym
