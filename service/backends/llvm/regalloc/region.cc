#include "service/backends/llvm/regalloc/region.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/CodeGen/MachineInstrBuilder.h"
#include "llvm/CodeGen/TargetInstrInfo.h"

namespace optgym {
namespace {

using Block = llvm::MachineBasicBlock;

bool Contains(const Region& region, const llvm::MachineInstr& instruction, const Machine& machine) {
  if (region.StartsInside(instruction.getParent())) return true;
  if (region.from == nullptr || instruction.getParent() != region.from->getParent()) return false;
  const auto index = [&](const llvm::MachineInstr& of) {
    return machine.intervals.getInstructionIndex(of);
  };
  return index(instruction) >= index(*region.from) &&
         (region.to == nullptr || index(instruction) <= index(*region.to));
}

// If not, the outer register keeps the value throughout, and nothing is copied back.
bool IsWrittenIn(const Region& region, const Extent& extent, const Machine& machine) {
  return llvm::any_of(extent.uses, [&](const Use& use) {
    return use.writes && Contains(region, *use.instruction, machine);
  });
}

// Carries out one split: it renames the range's operands, and adds copies at the region's borders.
// It borrows all that it is given.
class Rewriter {
 public:
  Rewriter(const Region& region, const Extent& extent, const Machine& machine, llvm::Register old)
      : region_(region),
        extent_(extent),
        machine_(machine),
        interval_(machine.intervals.getInterval(old)),
        inner_(machine.registers.cloneVirtualRegister(old)),
        outer_(machine.registers.cloneVirtualRegister(old)),
        written_(IsWrittenIn(region, extent, machine)) {}

  // Gives the inner registers.
  std::vector<llvm::Register> Run() {
    for (llvm::MachineOperand& operand :
         llvm::make_early_inc_range(machine_.registers.reg_operands(interval_.reg()))) {
      const bool inside = !operand.isDebug() && Contains(region_, *operand.getParent(), machine_);
      operand.setReg(inside ? inner_ : outer_);
      if (operand.isUse()) operand.setIsKill(false);
    }
    CopyAroundStretch();
    CopyOnEdges();
    std::vector<llvm::Register> pieces = ComputePieces(inner_);
    ComputePieces(outer_);
    return pieces;
  }

 private:
  void Copy(Block& block, Block::iterator before, bool inward) const {
    machine_.intervals.InsertMachineInstrInMaps(
        *llvm::BuildMI(block, before, llvm::DebugLoc(),
                       machine_.opcodes.get(llvm::TargetOpcode::COPY), inward ? inner_ : outer_)
             .addReg(inward ? outer_ : inner_));
  }

  void CopyAroundStretch() const {
    const auto at = [&](const llvm::MachineInstr* instruction) {
      return interval_.Query(machine_.intervals.getInstructionIndex(*instruction));
    };
    if (region_.from != nullptr && at(region_.from).valueIn() != nullptr) {
      Copy(*region_.from->getParent(), region_.from, /*inward=*/true);
    }
    if (region_.to != nullptr && written_ && at(region_.to).valueOut() != nullptr) {
      Copy(*region_.to->getParent(), std::next(Block::iterator(region_.to)), /*inward=*/false);
    }
  }

  // A copy goes at the start of its edge's target if all the edges there need it. Otherwise it
  // goes at the end of the source, where it does the other edges no harm.
  void CopyOnEdges() const {
    llvm::SetVector<Block*> ends;
    std::vector<Block*> starts;
    for (Block* block : extent_.blocks) {
      const bool inward = region_.StartsInside(block);
      if (!machine_.intervals.isLiveInToMBB(interval_, block) || (!inward && !written_)) continue;
      const auto crosses = [&](const Block* source) {
        return region_.EndsInside(source) != inward;
      };
      if (!block->pred_empty() && llvm::all_of(block->predecessors(), crosses)) {
        starts.push_back(block);
      } else {
        ends.insert_range(llvm::make_filter_range(block->predecessors(), crosses));
      }
    }
    for (Block* block : ends) Copy(*block, block->getFirstTerminator(), !region_.EndsInside(block));
    for (Block* block : starts) {
      Copy(*block, block->SkipPHIsLabelsAndDebug(block->begin()), region_.StartsInside(block));
    }
  }

  std::vector<llvm::Register> ComputePieces(llvm::Register reg) const {
    llvm::SmallVector<llvm::LiveInterval*, 4> others;
    machine_.intervals.splitSeparateComponents(
        machine_.intervals.createAndComputeVirtRegInterval(reg), others);
    std::vector<llvm::Register> pieces = {reg};
    for (const llvm::LiveInterval* other : others) pieces.push_back(other->reg());
    return pieces;
  }

  const Region& region_;
  const Extent& extent_;
  const Machine& machine_;
  const llvm::LiveInterval& interval_;
  const llvm::Register inner_;
  const llvm::Register outer_;
  const bool written_;
};

}  // namespace

Extent::Extent(const Ranges& ranges, const Range& range) : uses(ranges.UsesOf(range)) {
  const llvm::LiveIntervals& intervals = ranges.machine().intervals;
  const llvm::LiveInterval& interval = ranges.IntervalOf(range);
  splittable = !interval.hasSubRanges() && llvm::none_of(uses, [](const Use& use) {
    return use.instruction->isBundled() || (use.writes && use.instruction->isTerminator());
  });
  for (const llvm::LiveRange::Segment& segment : interval) {
    for (Block* block = intervals.getMBBFromIndex(segment.start);
         block != nullptr && intervals.getMBBStartIdx(block) < segment.end;
         block = block->getNextNode()) {
      if (!blocks.empty() && blocks.back() == block) continue;
      blocks.push_back(block);
      if ((block->isEHPad() || block->isInlineAsmBrIndirectTarget()) &&
          intervals.isLiveInToMBB(interval, block)) {
        side_entries.push_back(block);
      }
    }
  }
}

bool CanSplitAround(const Region& region, const Extent& extent, const Machine& machine) {
  if (extent.side_entries.empty()) return true;
  const bool written = IsWrittenIn(region, extent, machine);
  const auto touches = [&](const Block* block) {
    return region.StartsInside(block) ||
           (region.from != nullptr && region.from->getParent() == block);
  };
  return llvm::none_of(extent.side_entries, [&](const Block* entry) {
    return region.StartsInside(entry) || (written && llvm::any_of(entry->predecessors(), touches));
  });
}

void SplitAround(const Region& region, const Extent& extent, Ranges& ranges, Range& range) {
  ranges.Split(range, [&] { return Rewriter(region, extent, ranges.machine(), range.reg).Run(); });
}

}  // namespace optgym
