// The guard of mergefunc: functions that it takes for equal must really be so.

#include <map>
#include <set>
#include <vector>

#include "llvm/ADT/DepthFirstIterator.h"
#include "llvm/IR/CFG.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/StructuralHash.h"
#include "llvm/Transforms/Utils/FunctionComparator.h"
#include "service/backends/llvm/guards/comparison.h"
#include "service/backends/llvm/guards/guards.h"
#include "service/backends/llvm/ir/load.h"
#include "service/base/names.h"

namespace optgym {
namespace {

using llvm::Function;

bool IsCallee(const llvm::Use& use) {
  const auto* call = llvm::dyn_cast<llvm::CallBase>(use.getUser());
  return call != nullptr && call->isCallee(&use);
}

// Pairs each function with the first that LLVM's comparator takes for its equal.
template <typename Module>
auto FindEqual(Module& module) {
  using Pointer = decltype(&*module.begin());
  llvm::GlobalNumberState numbers;
  const auto less = [&](const Function* left, const Function* right) {
    return llvm::FunctionComparator(left, right, &numbers).compare() < 0;
  };
  std::map<llvm::stable_hash, std::set<Pointer, decltype(less)>> seen;
  std::vector<std::pair<Pointer, Pointer>> pairs;
  for (auto& function : module) {
    if (function.isDeclarationForLinker()) continue;
    auto& alike = seen.try_emplace(llvm::StructuralHash(function), less).first->second;
    if (const auto [first, added] = alike.insert(&function); !added) {
      pairs.emplace_back(*first, &function);
    }
  }
  return pairs;
}

// A shared library's function gives way to one of the same name in the program. LLVM ignores that
// unless it is told -fsemantic-interposition, and would send the other's callers there too.
bool MayBeReplaced(const Function& function) {
  const llvm::Module& module = *function.getParent();
  return module.getPICLevel() != llvm::PICLevel::NotPIC &&
         module.getPIELevel() == llvm::PIELevel::Default && !function.isDSOLocal() &&
         function.hasExternalLinkage() && !function.isInterposable();
}

// Why `function` would go wrong at another's address, or behind a thunk. "" if it would not.
llvm::StringRef Fragility(const Function& function) {
  if (function.hasFnAttribute(llvm::Attribute::Naked) || function.hasPrefixData() ||
      function.hasPrologueData() || function.isPresplitCoroutine()) {
    return "is entered in a special way";
  }
  if (function.hasLocalLinkage() && function.hasComdat()) return "may be dropped by the linker";
  if (MayBeReplaced(function)) return "may be replaced when its library is loaded";
  for (const llvm::Instruction& instruction : llvm::instructions(function)) {
    if (instruction.getParent()->hasAddressTaken()) return "uses the addresses of its labels";
    for (const llvm::Use& use : instruction.operands()) {
      if (use == &function && (!IsCallee(use) || function.isInterposable())) {
        return "uses its own address";
      }
    }
    const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
    if (call == nullptr) continue;
    if (call->isMustTailCall() ||
        llvm::is_contained(
            {llvm::Intrinsic::returnaddress, llvm::Intrinsic::addressofreturnaddress,
             llvm::Intrinsic::frameaddress, llvm::Intrinsic::sponentry},
            static_cast<llvm::Intrinsic::IndependentIntrinsics>(call->getIntrinsicID()))) {
      return "depends on its caller's frame";
    }
  }
  return "";
}

// What the comparator overlooked in two functions that it takes for equal, or "".
llvm::StringRef Difference(const Function& left, const Function& right) {
  const auto personality = [](const Function& function) {
    return function.hasPersonalityFn() ? function.getPersonalityFn() : nullptr;
  };
  if (left.getAlign() != right.getAlign()) return "alignment";
  if (left.getFunctionType() != right.getFunctionType()) return "type";
  if (personality(left) != personality(right)) return "how they handle exceptions";
  for (const unsigned kind : {llvm::LLVMContext::MD_type, llvm::LLVMContext::MD_kcfi_type,
                              llvm::LLVMContext::MD_func_sanitize}) {
    if (left.getMetadata(kind) != right.getMetadata(kind)) return "the type that callers check";
  }
  Comparison comparison;
  for (const auto [one, other] : llvm::zip(llvm::depth_first(&left), llvm::depth_first(&right))) {
    for (const auto [a, b] : llvm::zip(*one, *other)) {
      if (const llvm::StringRef what = comparison.Difference(a, b); !what.empty()) return what;
    }
  }
  return "";
}

Objection ObjectTo(const Function& left, const Function& right) {
  const auto merging = [&] {
    return "it would merge " + Quote(left.getName()) + " and " + Quote(right.getName());
  };
  for (const Function* each : {&left, &right}) {
    if (const llvm::StringRef why = Fragility(*each); !why.empty()) {
      return merging() + ", of which one " + why.str();
    }
  }
  const llvm::StringRef what = Difference(left, right);
  return what.empty() ? Objection() : merging() + ", which differ in " + what.str();
}

}  // namespace

Objection ObjectToMerging(const llvm::Module& module) {
  if (FindEqual(module).empty()) return std::nullopt;
  // One merger can make its callers equal, so a copy is merged until none is left.
  llvm::LLVMContext context;
  const Result<std::unique_ptr<llvm::Module>> copy = ReadBitcode(WriteBitcode(module), context);
  if (!copy.ok()) return copy.error().message;
  for (auto pairs = FindEqual(**copy); !pairs.empty(); pairs = FindEqual(**copy)) {
    for (const auto& [kept, merged] : pairs) {
      if (Objection objection = ObjectTo(*kept, *merged)) return objection;
    }
    for (const auto& [kept, merged] : pairs) {
      merged->replaceAllUsesWith(kept);
      merged->eraseFromParent();
    }
  }
  return std::nullopt;
}

}  // namespace optgym
