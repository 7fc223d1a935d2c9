#ifndef OPTGYM_SERVICE_BACKENDS_LLVM_REGALLOC_RANGES_H_
#define OPTGYM_SERVICE_BACKENDS_LLVM_REGALLOC_RANGES_H_

#include <deque>
#include <set>

#include "llvm/CodeGen/CalcSpillWeights.h"
#include "llvm/CodeGen/LiveDebugVariables.h"
#include "llvm/CodeGen/LiveIntervals.h"
#include "llvm/CodeGen/LiveRangeEdit.h"
#include "llvm/CodeGen/LiveRegMatrix.h"
#include "llvm/CodeGen/MachineBlockFrequencyInfo.h"
#include "llvm/CodeGen/MachineLoopInfo.h"
#include "llvm/CodeGen/MachineModuleInfo.h"
#include "llvm/CodeGen/RegisterClassInfo.h"
#include "llvm/CodeGen/Spiller.h"
#include "llvm/CodeGen/VirtRegMap.h"

namespace optgym {

// A function, and LLVM's analyses of it. It borrows them all, for one run of the allocator's pass.
struct Machine {
  double Frequency(const llvm::MachineBasicBlock& block) const {
    return frequencies.getBlockFreqRelativeToEntryBlock(&block);
  }

  llvm::MachineFunction& function;
  const llvm::MachineModuleInfo& module;
  llvm::LiveIntervals& intervals;
  llvm::LiveRegMatrix& matrix;
  llvm::VirtRegMap& assignments;
  llvm::LiveStacks& stacks;
  llvm::LiveDebugVariables& debug_variables;
  llvm::MachineDominatorTree& dominators;
  const llvm::MachineLoopInfo& loops;
  const llvm::MachineBlockFrequencyInfo& frequencies;
  const llvm::RegisterClassInfo& classes;
  llvm::MachineRegisterInfo& registers = function.getRegInfo();
  const llvm::TargetRegisterInfo& target = *function.getSubtarget().getRegisterInfo();
  const llvm::TargetInstrInfo& opcodes = *function.getSubtarget().getInstrInfo();
};

// A live range: a node of the interference graph.
struct Range {
  // Their numbers are released.
  enum class State : uint8_t { kWaiting, kColoured, kSpilled, kGone };

  bool live() const { return state == State::kWaiting || state == State::kColoured; }

  int32_t id;
  llvm::Register reg;
  State state = State::kGone;
  bool pinned = false;  // It can be neither spilled nor split, so it may evict others.
  int displaced = 0;    // How often it was evicted while pinned.
  // As they were when it last began to wait.
  float priority = 0;
  int size = 0;  // In instructions.

  // What observations have worked out from its uses, and at which Ranges::edits.
  struct Summary {
    int64_t edits = -1;
    std::vector<double> values;
  };
  mutable Summary use_features;
  mutable Summary embedding;
  mutable Summary spill_cost;
};

// An instruction that reads or writes a range.
struct Use {
  llvm::MachineInstr* instruction;
  llvm::SlotIndex index;
  bool reads;
  bool writes;
};

// In the order of the function's text, and only roughly once instructions have been added.
inline int InstructionsBetween(const Use& earlier, const Use& later) {
  return earlier.index.distance(later.index) / llvm::SlotIndex::InstrDist;
}

// A register that a range may take.
struct Colour {
  llvm::MCRegister reg;
  double saved = 0;             // The frequency of the copies that it makes needless.
  std::vector<Range*> victims;  // Those that it would evict.
};

// The live ranges of one function, and what can be done to them. Whatever is done, each leaves the
// function correct, and it can be done only finitely often. It borrows the machine, and owns each
// Range, whose address never changes.
class Ranges final : private llvm::LiveRangeEdit::Delegate {
 public:
  explicit Ranges(const Machine& machine);

  const Machine& machine() const { return machine_; }
  std::deque<Range>& all() { return ranges_; }
  const std::set<int32_t>& waiting() const { return waiting_; }
  // The same ranges, most urgent first, as negated priorities and ids.
  const std::set<std::pair<float, int32_t>>& queue() const { return queue_; }
  // Grows whenever instructions change. Colouring changes none.
  int64_t edits() const { return edits_; }

  Range* Find(llvm::Register reg);

  llvm::LiveInterval& IntervalOf(const Range& range) const {
    return machine_.intervals.getInterval(range.reg);
  }
  const llvm::TargetRegisterClass& ClassOf(const Range& range) const {
    return *machine_.registers.getRegClass(range.reg);
  }
  // In the function's order.
  std::vector<Use> UsesOf(const Range& range) const;
  // In the target's order of preference. A pinned range that has no free register may evict.
  std::vector<Colour> ColoursOf(const Range& range);

  void Assign(Range& range, const Colour& colour);
  void Spill(Range& range);
  // `rewrite` replaces the range by new registers. Those that it returns keep the range's turn.
  void Split(Range& range, llvm::function_ref<std::vector<llvm::Register>()> rewrite);
  int SplitsLeft(const Range& range) const;

  // When no range waits.
  void Finish();
  // Takes back all registers, for greedy to allocate what the function has become.
  void GiveUp();

 private:
  Range& Add(llvm::Register reg);
  void Enqueue(Range& range, float least_priority = 0);
  void Leave(Range& range, Range::State state);
  // Takes in the registers that an edit made, and the ranges that it changed.
  void Adopt(llvm::ArrayRef<llvm::Register> made, bool pinned);
  std::vector<Colour> Evictions(const Range& range, llvm::ArrayRef<llvm::MCPhysReg> order,
                                bool of_pinned);
  void CountSavedCopies(const Range& range, std::vector<Colour>& colours) const;
  void EraseDeadRemats();

  bool LRE_CanEraseVirtReg(llvm::Register reg) override;
  void LRE_WillShrinkVirtReg(llvm::Register reg) override;
  void LRE_DidCloneVirtReg(llvm::Register clone, llvm::Register original) override;

  const Machine& machine_;
  llvm::VirtRegAuxInfo weights_;
  std::unique_ptr<llvm::Spiller> spiller_;
  llvm::SmallPtrSet<llvm::MachineInstr*, 32> dead_remats_;
  std::deque<Range> ranges_;
  llvm::DenseMap<llvm::Register, Range*> by_register_;
  std::set<int32_t> waiting_;
  std::set<std::pair<float, int32_t>> queue_;
  std::vector<Range*> shrunk_;
  int64_t edits_ = 0;
  llvm::DenseMap<llvm::Register, int> splits_;  // By the register that the function began with.
};

}  // namespace optgym

#endif  // OPTGYM_SERVICE_BACKENDS_LLVM_REGALLOC_RANGES_H_
