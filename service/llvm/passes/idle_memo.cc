#include "service/llvm/passes/idle_memo.h"

#include <sys/mman.h>

#include <atomic>

#include "llvm/IR/ValueSymbolTable.h"
#include "service/env/hash.h"

namespace optgym {
namespace {

// All of one function's slots are in one page, since each fork pays for the pages that it touches.
constexpr size_t kPages = 1024;
constexpr size_t kPageSlots = 512;
constexpr size_t kBytes = kPages * kPageSlots * sizeof(uint64_t);
constexpr size_t kMostGlobals = 2000;  // Outside is worked out for up to each function.

}  // namespace

IdleMemo::IdleMemo(const llvm::Module& module, const ChangeTracker& tracker)
    : module_(module),
      tracker_(tracker),
      slots_(static_cast<uint64_t*>(
          mmap(nullptr, kBytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0))) {}

IdleMemo::~IdleMemo() { munmap(slots_, kBytes); }

bool IdleMemo::applies() const {
  // A function's hash leaves its debug info out.
  return slots_ != MAP_FAILED && module_.debug_compile_units().empty() &&
         module_.getValueSymbolTable().size() <= kMostGlobals;
}

uint64_t& IdleMemo::SlotOf(uint64_t state) const {
  return slots_[(state % kPages * kPageSlots) + (HashOf(state, pipeline_) % kPageSlots)];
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
  if (std::atomic_ref(SlotOf(state)).load(std::memory_order_relaxed) == HashOf(state, pipeline_)) {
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
    std::atomic_ref(SlotOf(state)).store(HashOf(state, pipeline_), std::memory_order_relaxed);
  }
  tried_.clear();
}

}  // namespace optgym
