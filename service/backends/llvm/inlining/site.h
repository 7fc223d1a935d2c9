#ifndef OPTGYM_SERVICE_BACKENDS_LLVM_INLINING_SITE_H_
#define OPTGYM_SERVICE_BACKENDS_LLVM_INLINING_SITE_H_

#include <map>

#include "llvm/Analysis/AssumptionCache.h"
#include "llvm/Analysis/TargetTransformInfo.h"
#include "service/backends/llvm/inlining/call_counts.h"
#include "service/backends/llvm/ir/frequencies.h"
#include "service/env/spaces.h"

namespace optgym {

// A call that may be inlined. Looking at it changes nothing that the pipeline has cached. It
// borrows all that it is given, and is of no use once the call has been inlined.
class Site {
 public:
  // `caller` keeps the caller's analyses between sites. Reset it when that changes.
  Site(llvm::CallBase& call, bool advice, llvm::TargetTransformInfo& target, CallCounts& counts,
       std::optional<Frequencies>& caller)
      : call_(call), advice_(advice), target_(target), counts_(counts), caller_(caller) {}

  // LLVM's cost with no threshold. Nothing if the call can't be inlined.
  std::optional<int> CostEstimate();

  // Nothing for a name that is not in SiteObservations.
  std::optional<Observation> Observe(std::string_view name);

 private:
  std::vector<int64_t> Features();
  const Frequencies& Caller();
  int64_t ProfileCount();
  llvm::AssumptionCache& Assumptions(llvm::Function& function);

  llvm::CallBase& call_;
  const bool advice_;
  llvm::TargetTransformInfo& target_;
  CallCounts& counts_;
  std::optional<Frequencies>& caller_;
  std::map<llvm::Function*, llvm::AssumptionCache> assumptions_;
  std::optional<int> cost_;
};

std::vector<ObservationSpec> SiteObservations();

// `file:line:column`, or "" without debug info.
std::string PositionText(const llvm::DebugLoc& location);

}  // namespace optgym

#endif  // OPTGYM_SERVICE_BACKENDS_LLVM_INLINING_SITE_H_
