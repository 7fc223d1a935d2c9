#include "service/llvm/passes/idle_memo.h"

#include <algorithm>

#include "llvm/IR/ValueSymbolTable.h"
#include "service/env/hash.h"

namespace optgym {
namespace {

constexpr size_t kMostGlobals = 2000;  // Outside is worked out for up to each function.

}  // namespace

IdleMemo::IdleMemo(const llvm::Module& module, const ChangeTracker& tracker)
    : module_(module), tracker_(tracker), idle_(std::clamp<size_t>(4 * module.size(), 64, 1024)) {}

bool IdleMemo::applies() const {
  // A function's hash leaves its debug info out.
  return module_.debug_compile_units().empty() &&
         module_.getValueSymbolTable().size() <= kMostGlobals;
}

uint64_t IdleMemo::StateOf(const llvm::Function& function) const {
  return HashOf(tracker_.surroundings(), tracker_.KeyOf(function));
}

uint64_t IdleMemo::Outside() const {
  Hash hash;
  for (const llvm::Function& function : module_) {
    hash.Add(reinterpret_cast<uintptr_t>(function.getAttributes().getRawPointer()) +
             function.getAlign().valueOrOne().value());
  }
  for (const llvm::GlobalVariable& variable : module_.globals()) {
    hash.Add(variable.getAlign() ? variable.getAlign()->value() : 0);
  }
  return hash.value();
}

void IdleMemo::Begin(std::string_view pipeline) {
  pipeline_ = HashOf(pipeline);
  outside_ = Outside();
  unchecked_ = disturbed_ = false;
}

bool IdleMemo::CanSkip(const llvm::Function& function) {
  if (disturbed_) return false;
  const uint64_t state = StateOf(function);
  if (idle_.Contains(state, HashOf(state, pipeline_))) {
    disturbed_ = std::exchange(unchecked_, false) && Outside() != outside_;
    return !disturbed_;
  }
  unchecked_ = true;
  tried_.push_back({&function, state, tracker_.ChecksumOf(function)});
  return false;
}

void IdleMemo::End() {
  for (const auto& [function, state, checksum] : tried_) {
    if (tracker_.ChecksumOf(*function) != checksum || StateOf(*function) != state) continue;
    idle_.Insert(state, HashOf(state, pipeline_));
  }
  tried_.clear();
}

}  // namespace optgym
