#include "service/llvm/passes/idle_finder.h"

#include "service/llvm/passes/idle_rules.h"
#include "service/llvm/passes/trust.h"

namespace optgym {

IdleFinder::IdleFinder(const llvm::Module& module, const ChangeTracker& tracker,
                       const std::vector<PassAction>& actions)
    : module_(module), tracker_(tracker) {
  for (const PassAction& action : actions) {
    // An action that has an experimental pass must be taken, to say that it leaves that out.
    const bool has_notice = TrustOf(action.pipeline).trust == Trust::kExperimental;
    needs_.push_back(has_notice ? Traits{trait::kAnything} : NeedsOf(action.pipeline));
  }
}

void IdleFinder::Update() {
  if (std::exchange(look_, tracker_.look()) == tracker_.look()) return;
  if (std::exchange(surroundings_, tracker_.surroundings()) != tracker_.surroundings()) {
    outside_ = TraitsOf(module_);
  }
  all_ = outside_;
  for (const llvm::Function& function : module_) {
    if (function.isDeclaration()) continue;
    Known& known = functions_[&function];
    if (const uint64_t look = tracker_.LookOf(function); known.look != look) {
      known = {look, TraitsOf(function)};
    }
    all_ |= known.traits;
  }
}

bool IdleFinder::IsIdleOn(Traits needs, const llvm::Function& function) const {
  if ((needs & outside_) != 0) return false;
  const auto found = functions_.find(&function);
  return found != functions_.end() && (needs & found->second.traits) == 0;
}

ActionSet IdleFinder::IdleActions() const {
  ActionSet idle;
  for (int32_t index = 0; index < std::ssize(needs_); ++index) {
    if (IsIdle(needs_[index])) idle.Add(index);
  }
  return idle;
}

}  // namespace optgym
