#include "service/backends/llvm/observations/module_view.h"

namespace optgym {

const Counts& ModuleView::CountsOf(const llvm::Function& function) {
  if (function.isDeclaration()) return declaration_;
  std::unique_ptr<Counted>& counted = functions_[&function];
  if (!counted) counted = std::make_unique<Counted>();
  if (const uint64_t look = tracker_.LookOf(function); counted->look != look) {
    *counted = {look, CountFunction(function)};
  }
  return counted->counts;
}

const Counts& ModuleView::Total() {
  if (total_.look != tracker_.look()) {
    total_ = {tracker_.look(), {}};
    for (const llvm::Function& function : module_) total_.counts += CountsOf(function);
  }
  return total_.counts;
}

}  // namespace optgym
