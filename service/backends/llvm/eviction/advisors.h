#ifndef OPTGYM_SERVICE_BACKENDS_LLVM_EVICTION_ADVISORS_H_
#define OPTGYM_SERVICE_BACKENDS_LLVM_EVICTION_ADVISORS_H_

#include "llvm/IR/LegacyPassManager.h"
#include "llvm/IR/Module.h"
#include "service/env/pausing_session.h"

namespace optgym {

inline constexpr const char* kEvictPhase = "evict";
inline constexpr const char* kPriorityPhase = "priority";

struct AdvisorSettings {
  std::function<bool(llvm::StringRef function)> is_chosen;
  bool priority = false;
};

// Makes greedy ask `agent`. Call before the code generator's passes are added. `settings` and
// `agent` must outlive them.
void AddAdvisors(llvm::legacy::PassManager& passes, const AdvisorSettings& settings, Agent& agent);

std::vector<ObservationSpec> AdviceObservations();

}  // namespace optgym

#endif  // OPTGYM_SERVICE_BACKENDS_LLVM_EVICTION_ADVISORS_H_
