#include "service/backends/llvm/regalloc/ranges.h"

namespace optgym {
namespace {

using RangeState = Range::State;

// These two bounds make every episode finite.
constexpr int kMostSplits = 24;  // Of one original range, and all its pieces.
constexpr int kMostDisplacements = 8;

constexpr float kPinnedPriority = 1e30F;

// A split makes these where a value enters its region and is not used there. They must go: the
// spiller would fold one into a reload, and forget that it is dead.
llvm::SmallVector<llvm::MachineInstr*, 8> DeadCopies(llvm::ArrayRef<llvm::Register> defined,
                                                     const llvm::MachineRegisterInfo& registers) {
  llvm::SmallVector<llvm::MachineInstr*, 8> dead;
  for (const llvm::Register reg : defined) {
    for (llvm::MachineInstr& each : registers.def_instructions(reg)) {
      if (each.isFullCopy() && each.allDefsAreDead()) dead.push_back(&each);
    }
  }
  return dead;
}

}  // namespace

Ranges::Ranges(const Machine& machine)
    : machine_(machine),
      weights_(machine.function, machine.intervals, machine.assignments, machine.loops,
               machine.frequencies) {
  weights_.calculateSpillWeightsAndHints();
  spiller_.reset(llvm::createInlineSpiller(
      {machine.intervals, machine.stacks, machine.dominators, machine.frequencies},
      machine.function, machine.assignments, weights_, &machine.matrix));
  for (unsigned i = 0; i < machine.registers.getNumVirtRegs(); ++i) {
    const llvm::Register reg = llvm::Register::index2VirtReg(i);
    if (!machine.registers.reg_nodbg_empty(reg)) Enqueue(Add(reg));
  }
}

Range* Ranges::Find(llvm::Register reg) { return by_register_.lookup(reg); }

Range& Ranges::Add(llvm::Register reg) {
  Range*& range = by_register_[reg];
  if (range == nullptr) range = &ranges_.emplace_back(static_cast<int32_t>(ranges_.size()), reg);
  return *range;
}

void Ranges::Enqueue(Range& range, float least_priority) {
  Leave(range, RangeState::kGone);
  if (machine_.registers.reg_nodbg_empty(range.reg)) return;
  const llvm::LiveInterval& interval = IntervalOf(range);
  range.state = RangeState::kWaiting;
  range.pinned |= !interval.isSpillable();
  range.priority = range.pinned ? kPinnedPriority
                                : std::clamp(interval.weight(), least_priority, kPinnedPriority);
  range.size = static_cast<int>(interval.getSize() / llvm::SlotIndex::InstrDist);
  waiting_.insert(range.id);
  queue_.emplace(-range.priority, range.id);
}

void Ranges::Leave(Range& range, RangeState state) {
  if (range.state == RangeState::kColoured) machine_.matrix.unassign(IntervalOf(range));
  if (range.state == RangeState::kWaiting) {
    waiting_.erase(range.id);
    queue_.erase({-range.priority, range.id});
  }
  range.state = state;
}

std::vector<Use> Ranges::UsesOf(const Range& range) const {
  std::vector<Use> uses;
  for (llvm::MachineInstr& instruction : machine_.registers.reg_nodbg_instructions(range.reg)) {
    const auto [reads, writes] = instruction.readsWritesVirtualRegister(range.reg);
    if (reads || writes) {
      uses.push_back(
          {&instruction, machine_.intervals.getInstructionIndex(instruction), reads, writes});
    }
  }
  llvm::sort(uses, [](const Use& a, const Use& b) { return a.index < b.index; });
  uses.erase(std::ranges::unique(uses, {}, &Use::instruction).begin(), uses.end());
  return uses;
}

std::vector<Colour> Ranges::ColoursOf(const Range& range) {
  const llvm::ArrayRef<llvm::MCPhysReg> usual = machine_.classes.getOrder(&ClassOf(range));
  llvm::SmallVector<llvm::MCPhysReg, 32> order;
  const bool only_hints = machine_.target.getRegAllocationHints(
      range.reg, usual, order, machine_.function, &machine_.assignments, &machine_.matrix);
  const size_t hints = order.size();
  for (const llvm::MCPhysReg reg : only_hints ? usual.take_front(0) : usual) {
    if (!llvm::is_contained(llvm::ArrayRef(order).take_front(hints), reg)) order.push_back(reg);
  }
  std::vector<Colour> colours;
  for (const llvm::MCPhysReg reg : order) {
    if (machine_.matrix.checkInterference(IntervalOf(range), reg) == llvm::LiveRegMatrix::IK_Free) {
      colours.push_back({reg});
    }
  }
  for (const bool of_pinned : {false, true}) {
    if (colours.empty() && range.pinned) colours = Evictions(range, order, of_pinned);
  }
  CountSavedCopies(range, colours);
  return colours;
}

std::vector<Colour> Ranges::Evictions(const Range& range, llvm::ArrayRef<llvm::MCPhysReg> order,
                                      bool of_pinned) {
  const llvm::LiveInterval& interval = IntervalOf(range);
  const auto may_go = [&](const Range* victim) {
    return !victim->pinned || (of_pinned && victim->displaced < kMostDisplacements);
  };
  std::vector<Colour> colours;
  for (const llvm::MCPhysReg reg : order) {
    if (machine_.matrix.checkInterference(interval, reg) != llvm::LiveRegMatrix::IK_VirtReg)
      continue;
    Colour colour{reg};
    for (const llvm::MCRegUnit unit : machine_.target.regunits(reg)) {
      for (const llvm::LiveInterval* other :
           machine_.matrix.query(interval, unit).interferingVRegs()) {
        Range* victim = Find(other->reg());
        if (!llvm::is_contained(colour.victims, victim)) colour.victims.push_back(victim);
      }
    }
    if (llvm::all_of(colour.victims, may_go)) colours.push_back(std::move(colour));
  }
  return colours;
}

void Ranges::CountSavedCopies(const Range& range, std::vector<Colour>& colours) const {
  if (colours.empty()) return;
  for (const llvm::MachineInstr& copy : machine_.registers.reg_nodbg_instructions(range.reg)) {
    if (!copy.isCopy()) continue;
    llvm::Register other =
        copy.getOperand(copy.getOperand(0).getReg() == range.reg ? 1 : 0).getReg();
    double worth = machine_.Frequency(*copy.getParent());
    if (other.isVirtual() && machine_.assignments.hasPhys(other)) {
      other = machine_.assignments.getPhys(other);
    } else if (other.isVirtual() && other != range.reg) {
      other = machine_.registers.getSimpleHint(other);  // What it will want, when its turn comes.
      worth /= 2;
    }
    if (!other.isPhysical()) continue;
    for (Colour& colour : colours) {
      if (machine_.target.regsOverlap(colour.reg, other)) colour.saved += worth;
    }
  }
}

void Ranges::Assign(Range& range, const Colour& colour) {
  for (Range* victim : colour.victims) {
    victim->displaced += victim->pinned ? 1 : 0;
    Enqueue(*victim);
  }
  Leave(range, RangeState::kColoured);
  machine_.matrix.assign(IntervalOf(range), colour.reg);
}

void Ranges::Spill(Range& range) {
  Leave(range, RangeState::kSpilled);
  llvm::SmallVector<llvm::Register, 8> made;
  {
    llvm::LiveRangeEdit edit(&IntervalOf(range), made, machine_.function, machine_.intervals,
                             &machine_.assignments, this, &dead_remats_);
    spiller_->spill(edit);
  }
  for (const llvm::Register reg : spiller_->getSpilledRegs())
    machine_.debug_variables.splitRegister(reg, made, machine_.intervals);
  Adopt(made, /*pinned=*/true);
}

int Ranges::SplitsLeft(const Range& range) const {
  return range.pinned ? 0
                      : kMostSplits - splits_.lookup(machine_.assignments.getOriginal(range.reg));
}

void Ranges::Split(Range& range, llvm::function_ref<std::vector<llvm::Register>()> rewrite) {
  Leave(range, RangeState::kGone);
  const llvm::Register original = machine_.assignments.getOriginal(range.reg);
  ++splits_[original];
  llvm::SmallVector<llvm::Register, 8> made;
  std::vector<llvm::Register> urgent;
  {
    // The old interval stays, with no operands: the spiller looks values up in it.
    llvm::LiveRangeEdit edit(&IntervalOf(range), made, machine_.function, machine_.intervals,
                             &machine_.assignments, this, &dead_remats_);
    urgent = rewrite();
    for (const llvm::Register reg : made) machine_.assignments.setIsSplitFromReg(reg, original);
    llvm::SmallVector<llvm::MachineInstr*, 8> dead = DeadCopies(made, machine_.registers);
    edit.eliminateDeadDefs(dead);
    edit.calculateRegClassAndHint(machine_.function, weights_);
  }
  machine_.debug_variables.splitRegister(range.reg, made, machine_.intervals);
  Adopt(made, /*pinned=*/false);
  for (const llvm::Register reg : urgent) {
    if (Range* piece = Find(reg)) Enqueue(*piece, range.priority);
  }
}

void Ranges::Adopt(llvm::ArrayRef<llvm::Register> made, bool pinned) {
  ++edits_;
  for (const llvm::Register reg : made) {
    if (Find(reg) == nullptr) {
      if (machine_.registers.reg_nodbg_empty(reg)) continue;
      Add(reg).pinned = pinned;
    }
    Enqueue(*Find(reg));
  }
  for (Range* range : std::exchange(shrunk_, {})) {
    if (range->state == RangeState::kWaiting) Enqueue(*range);
  }
  machine_.matrix.invalidateVirtRegs();
}

bool Ranges::LRE_CanEraseVirtReg(llvm::Register reg) {
  Range* range = Find(reg);
  if (range != nullptr && range->live()) Leave(*range, RangeState::kGone);
  machine_.intervals.getInterval(reg).clear();
  return false;  // The edit may still refer to its interval.
}

void Ranges::LRE_WillShrinkVirtReg(llvm::Register reg) {
  Range* range = Find(reg);
  if (range == nullptr || !range->live()) return;
  Enqueue(*range);
  shrunk_.push_back(range);
}

void Ranges::LRE_DidCloneVirtReg(llvm::Register clone, llvm::Register original) {
  if (const Range* parent = Find(original)) Add(clone).pinned = parent->pinned;
}

void Ranges::EraseDeadRemats() {
  for (llvm::MachineInstr* instruction : dead_remats_) {
    machine_.intervals.RemoveMachineInstrFromMaps(*instruction);
    instruction->eraseFromParent();
  }
  dead_remats_.clear();
}

void Ranges::Finish() {
  spiller_->postOptimization();
  EraseDeadRemats();
}

void Ranges::GiveUp() {
  for (Range& range : ranges_) Leave(range, RangeState::kGone);
  EraseDeadRemats();
  machine_.matrix.invalidateVirtRegs();
}

}  // namespace optgym
