#ifndef OPTGYM_SERVICE_BACKENDS_LLVM_PASSES_STOCK_COMMANDS_H_
#define OPTGYM_SERVICE_BACKENDS_LLVM_PASSES_STOCK_COMMANDS_H_

#include <string>
#include <vector>

#include "llvm/IR/Module.h"
#include "service/backends/llvm/settings/settings.h"

namespace optgym {

// The observation Commands: a shell pipeline of stock `opt` that does what an episode has done. It
// is a plain value.
class StockCommands {
 public:
  // Call after `passes` have run on `functions` of `module`, or with none on all.
  void Add(const std::string& passes, const Settings& settings,
           const std::vector<std::string>& functions, const llvm::Module& module);
  // Call after calls have been marked for the inliner, which no stock tool does.
  void AddMarks() { runs_.push_back({.marks = true}); }

  // Forgets, or with `changed` keeps, what has been added since the last call.
  void Settle(bool changed);

  Result<std::string> Text() const;

 private:
  struct Run {
    std::string passes;
    Settings settings;
    std::vector<std::string> functions;
    std::vector<std::string> never_optimised;  // Those that have `optnone` of their own.
    bool marks = false;
  };

  std::vector<Run> runs_;
  size_t settled_ = 0;
};

}  // namespace optgym

#endif  // OPTGYM_SERVICE_BACKENDS_LLVM_PASSES_STOCK_COMMANDS_H_
