#include "service/backends/llvm/observations/instrument.h"

#include <fcntl.h>

#include "llvm/Analysis/TargetTransformInfo.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"
#include "service/backends/llvm/ir/stock_passes.h"
#include "service/env/spaces.h"

namespace optgym {
namespace {

// What LLVM's throughput costs leave out, in their unit of about one instruction.
constexpr int64_t kBranchCost = 1;
constexpr int64_t kCallCost = 4;  // With the callee's prologue and return.
constexpr int64_t kDivisionCost = 12;
constexpr uint64_t kCopyShift = 4;  // memcpy and memset cost one for each 16 bytes.

int64_t CostOf(const llvm::Instruction& instruction, const llvm::TargetTransformInfo& target) {
  if (llvm::isa<llvm::CallBase>(instruction) && !llvm::isa<llvm::IntrinsicInst>(instruction)) {
    return kCallCost;
  }
  if (instruction.isTerminator()) return instruction.getNumSuccessors() > 1 ? kBranchCost : 0;
  const llvm::InstructionCost cost =
      target.getInstructionCost(&instruction, llvm::TargetTransformInfo::TCK_RecipThroughput);
  const int64_t known = cost.isValid() ? cost.getValue() : 1;
  const bool divides =
      instruction.isIntDivRem() && !llvm::isa<llvm::Constant>(instruction.getOperand(1));
  return divides ? std::max(known, kDivisionCost) : known;
}

bool StartsThreads(const llvm::Module& module) {
  return llvm::any_of(module, [](const llvm::Function& function) {
    const llvm::StringRef name = function.getName();
    return name == "pthread_create" || name == "thrd_create" || name.contains("_M_start_thread");
  });
}

// Calls glibc's reserved names, which no program defines for itself.
void WriteAtExit(llvm::Module& module, llvm::GlobalVariable* counter) {
  llvm::IRBuilder<> builder(module.getContext());
  auto* writer = llvm::Function::Create(llvm::FunctionType::get(builder.getVoidTy(), false),
                                        llvm::GlobalValue::InternalLinkage, "optgym.write", module);
  builder.SetInsertPoint(llvm::BasicBlock::Create(module.getContext(), "", writer));
  llvm::Type* const i32 = builder.getInt32Ty();
  llvm::Type* const size = builder.getIntPtrTy(module.getDataLayout());
  llvm::Value* file = builder.CreateCall(
      module.getOrInsertFunction("__open64",
                                 llvm::FunctionType::get(i32, {builder.getPtrTy(), i32}, true)),
      {builder.CreateGlobalString(kCostFile), builder.getInt32(O_WRONLY | O_CREAT),
       builder.getInt32(0600)});
  builder.CreateCall(module.getOrInsertFunction("__write", size, i32, builder.getPtrTy(), size),
                     {file, counter, llvm::ConstantInt::get(size, sizeof(int64_t))});
  builder.CreateRetVoid();
  llvm::appendToGlobalDtors(module, writer, /*Priority=*/101);  // After the program's own.
}

}  // namespace

Status AddCostCounter(llvm::Module& module, const CodeSettings& settings) {
  if (!module.getTargetTriple().isOSLinux())
    return Error{Code::kFailedPrecondition, "NOT_RUNNABLE",
                 "ExecutedCost needs a program for Linux"};
  OPTGYM_ASSIGN(const auto machine, ClangMachine(module, settings));
  llvm::IRBuilder<> builder(module.getContext());
  llvm::Type* const i64 = builder.getInt64Ty();
  auto* counter = new llvm::GlobalVariable(module, i64, false, llvm::GlobalValue::InternalLinkage,
                                           builder.getInt64(0), "optgym.cost");
  const bool atomic = StartsThreads(module);
  const auto add = [&](llvm::Value* amount) {
    if (atomic) {
      builder.CreateAtomicRMW(llvm::AtomicRMWInst::Add, counter, amount, {},
                              llvm::AtomicOrdering::Monotonic);
    } else {
      builder.CreateStore(builder.CreateAdd(builder.CreateLoad(i64, counter, true), amount),
                          counter, true);
    }
  };
  for (llvm::Function& function : module) {
    if (function.isDeclaration() || function.hasFnAttribute(llvm::Attribute::Naked)) continue;
    const llvm::TargetTransformInfo target = machine->getTargetTransformInfo(function);
    for (llvm::BasicBlock& block : function) {
      int64_t cost = 0;
      for (llvm::Instruction& instruction : block) {
        auto* copy = llvm::dyn_cast<llvm::MemIntrinsic>(&instruction);
        cost += copy != nullptr ? 1 : CostOf(instruction, target);
        if (copy == nullptr) continue;
        builder.SetInsertPoint(copy);
        add(builder.CreateLShr(builder.CreateZExt(copy->getLength(), i64), kCopyShift));
      }
      if (cost == 0 || block.getFirstInsertionPt() == block.end()) continue;
      builder.SetInsertPoint(block.getFirstInsertionPt());
      add(builder.getInt64(cost));
    }
  }
  WriteAtExit(module, counter);
  return {};
}

Status AddSanitizer(llvm::Module& module, const std::string& sanitizer) {
  const bool address = sanitizer == "address";
  for (llvm::Function& function : module) {
    function.addFnAttr(address ? llvm::Attribute::SanitizeAddress
                               : llvm::Attribute::SanitizeMemory);
  }
  OPTGYM_ASSIGN(const auto passes, StockPasses::For(module));
  return passes->Run(address ? "asan" : "msan");
}

}  // namespace optgym
