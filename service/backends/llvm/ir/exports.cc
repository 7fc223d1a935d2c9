#include "service/backends/llvm/ir/exports.h"

#include "service/base/names.h"

namespace optgym {
namespace {

bool IsExported(const llvm::GlobalValue& global) {
  return !global.isDeclaration() && !global.isDiscardableIfUnused() &&
         !global.hasAppendingLinkage();
}

}  // namespace

Exports::Exports(const llvm::Module& module) {
  for (const llvm::GlobalValue& global : module.global_values()) {
    if (global.hasName() && IsExported(global)) names_.emplace_back(global.getName());
  }
}

std::optional<Error> Exports::FindLost(const llvm::Module& module) const {
  for (const std::string& name : names_) {
    const llvm::GlobalValue* global = module.getNamedValue(name);
    if (global == nullptr || !IsExported(*global)) {
      return Error{Code::kFailedPrecondition, "DEFINITION_LOST",
                   "the module no longer exports " + Quote(name) +
                       ", which other modules may need, so this state earns no reward"};
    }
  }
  return std::nullopt;
}

}  // namespace optgym
