#include "service/backends/llvm/ir/inline_definitions.h"

#include <vector>

#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/IR/InstrTypes.h"
#include "service/backends/llvm/ir/load.h"
#include "service/backends/llvm/ir/stock_passes.h"

namespace optgym {
namespace {

bool MayLackCode(const llvm::Function& function, const llvm::TargetLibraryInfo& library) {
  if (!function.hasAvailableExternallyLinkage() || function.use_empty()) return false;
  // A header's wrapper may call the library's function of its own name.
  const auto inside = [&](const llvm::User* user) {
    const auto* instruction = llvm::dyn_cast<llvm::Instruction>(user);
    return instruction != nullptr && instruction->getFunction() == &function;
  };
  llvm::LibFunc known{};
  if (library.getLibFunc(function, known) || llvm::any_of(function.users(), inside)) return false;
  // The finishing passes inline these, but for calls through a pointer.
  if (function.hasFnAttribute(llvm::Attribute::AlwaysInline)) return function.hasAddressTaken();
  // In C++ it comes of `extern template`, which promises the code.
  return !function.getName().starts_with("_Z");
}

}  // namespace

Status KeepInlineDefinitions(llvm::Module& module, const std::string& level) {
  const llvm::TargetLibraryInfoImpl table(module.getTargetTriple());
  const llvm::TargetLibraryInfo library(table);
  std::vector<llvm::Function*> suspects;
  for (llvm::Function& function : module) {
    if (MayLackCode(function, library)) suspects.push_back(&function);
  }
  if (suspects.empty()) return {};

  llvm::LLVMContext context;
  OPTGYM_ASSIGN(const auto stock, ReadBitcode(WriteBitcode(module), context));
  OPTGYM_ASSIGN(const auto passes, StockPasses::For(*stock));
  OPTGYM_TRY(passes->Run("default<" + level + ">"));
  for (llvm::Function* function : suspects) {
    const llvm::Function* left = stock->getFunction(function->getName());
    if (left != nullptr && !left->use_empty()) continue;
    function->setLinkage(llvm::GlobalValue::LinkOnceODRLinkage);
    if (module.getTargetTriple().supportsCOMDAT()) {
      function->setComdat(module.getOrInsertComdat(function->getName()));
    }
  }
  return {};
}

}  // namespace optgym
