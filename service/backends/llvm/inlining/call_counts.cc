#include "service/backends/llvm/inlining/call_counts.h"

#include "llvm/ADT/SCCIterator.h"
#include "llvm/Analysis/CallGraph.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"

namespace optgym {
namespace {

// The inliner leaves a function that it has deleted in the module for a while, like this.
bool IsDeleted(const llvm::Function& function) {
  return function.isDiscardableIfUnused() &&
         llvm::isa<llvm::UnreachableInst>(function.front().front());
}

}  // namespace

llvm::Function* DefinedCallee(const llvm::Instruction& instruction) {
  const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
  llvm::Function* callee = call != nullptr ? call->getCalledFunction() : nullptr;
  return callee != nullptr && !callee->isDeclaration() ? callee : nullptr;
}

CallCounts::CallCounts(llvm::Module& module) : module_(module) {
  llvm::CallGraph graph(module);
  for (auto cycle = llvm::scc_begin(&graph); !cycle.isAtEnd(); ++cycle) {
    int64_t height = 0;
    std::vector<llvm::StringRef> members;
    for (const llvm::CallGraphNode* node : *cycle) {
      if (node->getFunction() == nullptr || node->getFunction()->isDeclaration()) continue;
      members.push_back(node->getFunction()->getName());
      for (const auto& [call, callee] : *node) {
        if (callee->getFunction() == nullptr) continue;
        const auto below = heights_.find(callee->getFunction()->getName());
        if (below != heights_.end()) height = std::max(height, below->second + 1);
      }
    }
    for (const llvm::StringRef name : members) {
      heights_[name] = height;
      stale_.insert(name);
    }
  }
}

void CallCounts::Settle() {
  for (llvm::StringSet<>* names : {&touched_, &doubted_}) {
    for (const llvm::StringRef name : names->keys()) stale_.insert(name);
    *names = {};
  }
}

const CallCounts::Totals& CallCounts::Count() {
  for (const llvm::StringRef name : stale_.keys()) Recount(name);
  stale_ = {};
  for (const llvm::StringRef name : touched_.keys()) Recount(name);
  return totals_;
}

void CallCounts::Recount(llvm::StringRef name) {
  Totals now;
  const llvm::Function* function = module_.getFunction(name);
  if (function != nullptr && !function->isDeclaration() && !IsDeleted(*function)) {
    now = {1, llvm::count_if(llvm::instructions(*function), DefinedCallee)};
  }
  const Totals before = std::exchange(parts_[name], now);
  totals_.functions += now.functions - before.functions;
  totals_.calls += now.calls - before.calls;
}

}  // namespace optgym
