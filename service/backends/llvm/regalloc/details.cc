#include "service/backends/llvm/regalloc/details.h"

#include "service/backends/llvm/codegen/generator.h"

namespace optgym {
namespace {

struct Detail {
  double spill_cost = 0;
  double fixed_copies = 0;
  double other_copies = 0;
  double harm = 0;
  double followers = 0;
  double denied = 0;
};

constexpr size_t kMostRivals = 24;

// The other end of a copy, and how often the copy runs.
struct Partner {
  llvm::Register reg;
  double frequency;
};

std::vector<Partner> PartnersOf(const Range& range, const Machine& machine) {
  std::vector<Partner> partners;
  for (const llvm::MachineInstr& copy : machine.registers.reg_nodbg_instructions(range.reg)) {
    if (!copy.isCopy()) continue;
    llvm::Register other =
        copy.getOperand(copy.getOperand(0).getReg() == range.reg ? 1 : 0).getReg();
    if (other == range.reg) continue;
    if (other.isVirtual() && machine.assignments.hasPhys(other))
      other = machine.assignments.getPhys(other);
    partners.push_back({other, machine.Frequency(*copy.getParent())});
  }
  return partners;
}

double SpillCostOf(const Range& range, const Ranges& ranges) {
  if (range.spill_cost.edits != ranges.edits()) {
    double cost = 0;
    for (const Use& use : ranges.UsesOf(range)) {
      cost += ranges.machine().Frequency(*use.instruction->getParent()) *
              ((use.reads ? AllocationCost::kLoad : 0) + (use.writes ? AllocationCost::kStore : 0));
    }
    range.spill_cost = {ranges.edits(), {cost}};
  }
  return range.spill_cost.values[0];
}

Detail OfPick(const Range& range, const Ranges& ranges) {
  Detail detail{.spill_cost = SpillCostOf(range, ranges)};
  for (const Partner& partner : PartnersOf(range, ranges.machine()))
    (partner.reg.isPhysical() ? detail.fixed_copies : detail.other_copies) += partner.frequency;
  return detail;
}

// Fills in the rows of the phase `colour`. It borrows the view and the rows.
class Colouring {
 public:
  Colouring(const View& view, std::vector<Detail>& rows)
      : view_(view), ranges_(view.ranges), rows_(rows) {}

  void Fill() {
    for (const Partner& partner : PartnersOf(view_.range, machine_)) {
      if (partner.reg.isPhysical()) {
        AddAt(partner.reg, &Detail::fixed_copies, partner.frequency);
      } else if (const Range* other = ranges_.Find(partner.reg);
                 other != nullptr && other->live() && !Meets(*other)) {
        AddWhereFree(*other, &Detail::followers, partner.frequency);
      }
    }
    size_t rivals = 0;
    for (const auto& [priority, id] : ranges_.queue()) {
      const Range& other = ranges_.all()[id];
      if (&other == &view_.range || !Meets(other)) continue;
      for (const Partner& partner : PartnersOf(other, machine_)) {
        if (partner.reg.isPhysical() && IsFreeFor(other, partner.reg))
          AddAt(partner.reg, &Detail::harm, partner.frequency);
      }
      if (++rivals <= kMostRivals)
        AddWhereFree(other, &Detail::denied, SpillCostOf(other, ranges_), /*shared=*/true);
    }
  }

 private:
  bool Meets(const Range& other) const {
    const llvm::LiveInterval& ours = ranges_.IntervalOf(view_.range);
    const llvm::LiveInterval& theirs = ranges_.IntervalOf(other);
    return !ours.empty() && !theirs.empty() && ours.overlaps(theirs);
  }

  bool IsFreeFor(const Range& range, llvm::MCRegister reg) const {
    return machine_.matrix.checkInterference(ranges_.IntervalOf(range), reg) ==
           llvm::LiveRegMatrix::IK_Free;
  }

  void AddAt(llvm::MCRegister reg, double Detail::* column, double amount) {
    for (auto [row, index] : llvm::zip(rows_, view_.legal)) {
      if (machine_.target.regsOverlap(index, reg)) row.*column += amount;
    }
  }

  // With `shared`, the amount counts less for a range that has more registers to choose from.
  void AddWhereFree(const Range& range, double Detail::* column, double amount,
                    bool shared = false) {
    llvm::SmallVector<llvm::MCPhysReg, 32> free(machine_.classes.getOrder(&ranges_.ClassOf(range)));
    llvm::erase_if(free, [&](llvm::MCPhysReg reg) { return !IsFreeFor(range, reg); });
    const double ways = shared ? static_cast<double>(free.size()) : 1;
    for (const llvm::MCPhysReg reg : free) AddAt(reg, column, amount / (ways * ways));
  }

  const View& view_;
  Ranges& ranges_;
  const Machine& machine_ = ranges_.machine();
  std::vector<Detail>& rows_;
};

}  // namespace

Floats ChoiceDetails(const View& view) {
  std::vector<Detail> rows(view.legal.size());
  if (view.phase == Phase::kColour) Colouring(view, rows).Fill();
  Floats details{{static_cast<int32_t>(rows.size()), kDetailLabels.size()}};
  for (auto [row, index] : llvm::zip(rows, view.legal)) {
    if (view.phase == Phase::kPick) row = OfPick(view.ranges.all()[index], view.ranges);
    if (view.phase == Phase::kTask) row = OfPick(view.range, view.ranges);
    llvm::append_range(details.values,
                       std::bit_cast<std::array<double, kDetailLabels.size()>>(row));
  }
  return details;
}

}  // namespace optgym
