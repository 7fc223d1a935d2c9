#ifndef OPTGYM_SERVICE_BACKENDS_LLVM_INLINING_ADVISOR_H_
#define OPTGYM_SERVICE_BACKENDS_LLVM_INLINING_ADVISOR_H_

#include "llvm/IR/PassManager.h"
#include "service/env/pausing_session.h"

namespace optgym {

inline constexpr const char* kInlinePhase = "inline";

// Makes the inliner ask `asked` wherever there is a choice. Against LLVM's advice, it may inline
// `budget` instructions in all. For one pipeline in a process.
void AskAboutInlining(llvm::ModuleAnalysisManager& analyses, Agent& asked, int64_t budget);

}  // namespace optgym

#endif  // OPTGYM_SERVICE_BACKENDS_LLVM_INLINING_ADVISOR_H_
