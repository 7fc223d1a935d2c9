#ifndef OPTGYM_SERVICE_LLVM_PASSES_IDLE_MEMO_H_
#define OPTGYM_SERVICE_LLVM_PASSES_IDLE_MEMO_H_

#include <vector>

#include "service/env/shared/shared_set.h"
#include "service/llvm/ir/change_tracker.h"

namespace optgym {

// Remembers which function passes left which functions alone, for all the forks of one process.
// Episodes that differ in one function then don't try each pass on all the others again.
//
// A function pass sees its function, and of the rest only what ChangeTracker::surroundings covers.
class IdleMemo {
 public:
  IdleMemo(const llvm::Module& module, const ChangeTracker& tracker);

  // Whether it is of use for this module.
  bool applies() const;

  // Starts a run of `pipeline` over the functions. The tracker must be up to date.
  void Begin(std::string_view pipeline);
  // Call for each function in turn, and run the pipeline on it unless this is true.
  bool CanSkip(const llvm::Function& function);
  // Call when the tracker is up to date again, before any other pass runs.
  void End();

 private:
  struct Tried {
    const llvm::Function* function;
    uint64_t state;
    uint64_t checksum;
  };

  uint64_t StateOf(const llvm::Function& function) const;
  // What a function pass may change outside its function, such as a global's alignment.
  uint64_t Outside() const;

  const llvm::Module& module_;
  const ChangeTracker& tracker_;
  SharedSet idle_;
  uint64_t pipeline_ = 0;
  uint64_t outside_ = 0;
  bool unchecked_ = false;  // A function has been run since Outside was last compared.
  bool disturbed_ = false;
  std::vector<Tried> tried_;
};

}  // namespace optgym

#endif  // OPTGYM_SERVICE_LLVM_PASSES_IDLE_MEMO_H_
