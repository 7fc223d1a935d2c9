#ifndef OPTGYM_SERVICE_BACKENDS_LLVM_OBSERVATIONS_MODULE_VIEW_H_
#define OPTGYM_SERVICE_BACKENDS_LLVM_OBSERVATIONS_MODULE_VIEW_H_

#include <cstdint>
#include <optional>

#include "llvm/ADT/DenseMap.h"
#include "llvm/IR/Module.h"
#include "service/backends/llvm/ir/change_tracker.h"
#include "service/backends/llvm/ir/target.h"
#include "service/backends/llvm/observations/counts.h"
#include "service/env/shared_table.h"
#include "service/env/spaces.h"

namespace optgym {

// A module as observations see it. It counts a function again only when that has changed. It
// borrows the module and the tracker.
class ModuleView {
 public:
  // `tracker` must be up to date whenever the view is used.
  ModuleView(llvm::Module& module, const ChangeTracker& tracker, Options options,
             CodeSettings code);

  // Only a kScratch observation may change it.
  llvm::Module& module() const { return module_; }
  const std::string& option(const std::string& name) const { return options_.at(name); }
  const Options& options() const { return options_; }
  const CodeSettings& code() const { return code_; }
  CodeSettings& code() { return code_; }
  // The compiled functions of this process and all its forks. Null if shortcuts are off.
  SharedTable* footprints() { return footprints_ ? &*footprints_ : nullptr; }
  const Counts& CountsOf(const llvm::Function& function);
  const Counts& Total();

 private:
  struct Counted {
    std::optional<uint64_t> look;
    Counts counts;
  };

  llvm::Module& module_;
  const ChangeTracker& tracker_;
  const Options options_;
  CodeSettings code_;
  std::optional<SharedTable> footprints_;
  llvm::DenseMap<const llvm::Function*, std::unique_ptr<Counted>> functions_;
  const Counts declaration_ = CountDeclaration();
  Counted total_;
};

}  // namespace optgym

#endif  // OPTGYM_SERVICE_BACKENDS_LLVM_OBSERVATIONS_MODULE_VIEW_H_
