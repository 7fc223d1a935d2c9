#include "service/backends/llvm/observations/module_view.h"

#include <algorithm>

namespace optgym {
namespace {

// The table has room for so many forms of each function, and takes 72 bytes for each once it is
// full.
constexpr size_t kFormsOfAFunction = 64;
constexpr size_t kFewestForms = 1 << 12;
constexpr size_t kMostForms = 1 << 18;

}  // namespace

ModuleView::ModuleView(llvm::Module& module, const ChangeTracker& tracker, Options options,
                       CodeSettings code)
    : module_(module), tracker_(tracker), options_(std::move(options)), code_(std::move(code)) {
  if (const auto shortcuts = options_.find(kShortcutsOption);
      shortcuts == options_.end() || shortcuts->second != "off")
    footprints_.emplace(std::clamp(module.size() * kFormsOfAFunction, kFewestForms, kMostForms));
}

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
