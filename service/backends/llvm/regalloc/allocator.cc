#include "service/backends/llvm/regalloc/allocator.h"

#include "llvm/CodeGen/LiveStacks.h"
#include "llvm/CodeGen/MachineDominators.h"
#include "llvm/CodeGen/MachineModuleInfo.h"
#include "llvm/CodeGen/TargetInstrInfo.h"
#include "llvm/Target/TargetMachine.h"
#include "service/backends/llvm/codegen/generator.h"
#include "service/backends/llvm/regalloc/view.h"
#include "service/base/hash.h"

namespace optgym {
namespace {

// The heuristic's register: the cheapest eviction, then the most copies saved, then the first.
const Colour& Preferred(const std::vector<Colour>& colours) {
  return *std::ranges::min_element(colours, {}, [](const Colour& colour) {
    std::pair<int, double> harm;
    for (const Range* victim : colour.victims) {
      harm.first += victim->pinned ? 1 + victim->displaced : 0;
      harm.second += victim->pinned ? 0 : victim->priority;
    }
    return std::pair(harm, -colour.saved);
  });
}

// A spill between an exclusive load and its store may make that store fail for ever. Greedy puts
// none there, as it has no reason to, but an agent could.
bool HasExclusiveLoad(const Machine& machine) {
  if (!machine.function.getTarget().getTargetTriple().isAArch64()) return false;
  return llvm::any_of(machine.function, [&](const llvm::MachineBasicBlock& block) {
    return llvm::any_of(block, [&](const llvm::MachineInstr& instruction) {
      const llvm::StringRef name = machine.opcodes.getName(instruction.getOpcode());
      return name.starts_with("LDX") || name.starts_with("LDAX");
    });
  });
}

// The allocation of one function. The heuristic takes ranges by spill weight. It colours one if it
// can, splits it where that gains, and otherwise spills it. It borrows all that it is given.
class Allocation {
 public:
  Allocation(const Machine& machine, const AllocatorSettings& settings, Agent& agent,
             AllocatorTally& tally)
      : ranges_(machine), settings_(settings), agent_(agent), tally_(tally) {}

  void Run() {
    if (HasExclusiveLoad(ranges_.machine())) return GiveUp("it has an exclusive load");
    for (int64_t picks = 0; !ranges_.queue().empty(); ++picks) {
      if (picks == settings_.max_picks && picks > 0) return GiveUp("max_picks is spent");
      if (!oversized_ && std::ssize(ranges_.all()) > settings_.max_ranges) {
        oversized_ = true;
        Notify("the heuristic", "it has more than max_ranges ranges");
      }
      if (!Treat(Pick())) return GiveUp("a range that can't be spilled has no register left");
    }
    ranges_.Finish();
  }

 private:
  void Notify(const std::string& who, const std::string& why) {
    agent_.Notify(who + " finishes " + ranges_.machine().function.getName().str() + ": " + why);
  }

  void GiveUp(const std::string& why) {
    ranges_.GiveUp();
    ++tally_.left_to_greedy;
    Notify("greedy", why);
  }

  bool IsAsked(const Range& range) const {
    return settings_.unasked_classes.empty() ||
           !llvm::is_contained(settings_.unasked_classes,
                               ranges_.machine().target.getRegClassName(&ranges_.ClassOf(range)));
  }

  bool IsAsked(Phase phase, const Range& range) const {
    return !agent_.hurried() && !oversized_ && IsAsked(range) &&
           !llvm::is_contained(settings_.unasked_phases, kPhases[static_cast<int>(phase)]);
  }

  int32_t Ask(const View& view, size_t size, int32_t advice) {
    Decision decision{
        kPhases[static_cast<int>(view.phase)], static_cast<int32_t>(size), {}, advice};
    if (view.legal.size() < size) decision.legal = view.legal;
    return agent_.Ask(std::move(decision), HashOf(view.range.reg.id(), view.legal.size()),
                      std::bind_front(&View::Observe, &view));
  }

  Range& Pick() {
    Range& urgent = ranges_.all()[ranges_.queue().begin()->second];
    if (!IsAsked(Phase::kPick, urgent)) return urgent;
    std::vector<int32_t> legal;
    legal.reserve(ranges_.waiting().size());
    for (const int32_t id : ranges_.waiting()) {
      if (settings_.unasked_classes.empty() || IsAsked(ranges_.all()[id])) legal.push_back(id);
    }
    const View view{ranges_, settings_.vocabulary, Phase::kPick, legal, urgent};
    return ranges_.all()[Ask(view, ranges_.all().size(), urgent.id)];
  }

  // False at a dead end.
  bool Treat(Range& range) {
    const std::vector<Colour> colours = ranges_.ColoursOf(range);
    if (colours.empty() && range.pinned) return false;
    SplitPoints points(ranges_, range);
    std::vector<int32_t> legal;
    const View view{ranges_, settings_.vocabulary, Phase::kTask, legal, range, &colours, &points};
    int32_t task = kColourIt;
    if (colours.empty()) task = points.BestGain() > 0 ? kSplitIt : kSpillIt;
    if (IsAsked(Phase::kTask, range)) {
      if (!colours.empty()) legal.push_back(kColourIt);
      if (points.Any()) legal.push_back(kSplitIt);
      if (!range.pinned) legal.push_back(kSpillIt);
      task = Ask(view, kTaskCount, task);
      legal.clear();
    }
    tally_.spill_balance += std::exchange(earned_[range.id], 0);  // It was evicted, or reopened.
    if (task == kColourIt) Assign(view, legal);
    if (task == kSplitIt) Split(view, legal);
    if (task == kSpillIt) {
      tally_.spill_balance += WeightOf(range);
      ranges_.Spill(range);
    }
    return true;
  }

  // These two fill in `legal`, which is the view's.
  void Assign(View view, std::vector<int32_t>& legal) {
    view.phase = Phase::kColour;
    llvm::MCRegister reg = Preferred(*view.colours).reg;
    if (IsAsked(view.phase, view.range)) {
      for (const Colour& each : *view.colours) legal.push_back(static_cast<int32_t>(each.reg.id()));
      llvm::sort(legal);
      reg = Ask(view, ranges_.machine().target.getNumRegs(), static_cast<int32_t>(reg.id()));
    }
    const Colour& colour = *std::ranges::find(*view.colours, reg, &Colour::reg);
    tally_.spill_balance -= earned_[view.range.id] = WeightOf(view.range);
    ranges_.Assign(view.range, colour);
  }

  void Split(View view, std::vector<int32_t>& legal) {
    view.phase = Phase::kSplit;
    auto point = static_cast<int32_t>(view.points->Best());
    if (IsAsked(view.phase, view.range)) {
      llvm::append_range(legal, llvm::seq(static_cast<int32_t>(view.points->All().size())));
      point = Ask(view, legal.size(), point);
    }
    // Colouring all the pieces must earn no more than colouring the whole.
    tally_.spill_balance -= WeightOf(view.range);
    const size_t first_piece = ranges_.all().size();
    view.points->Apply(point);
    for (const Range& piece : llvm::drop_begin(ranges_.all(), first_piece))
      tally_.spill_balance += WeightOf(piece);
  }

  double WeightOf(const Range& range) const {
    return range.pinned ? 0 : ranges_.IntervalOf(range).weight();
  }

  Ranges ranges_;
  const AllocatorSettings& settings_;
  Agent& agent_;
  AllocatorTally& tally_;
  llvm::DenseMap<int32_t, double> earned_;  // By colouring each range.
  bool oversized_ = false;
};

// Runs an Allocation for each function that is chosen. It borrows all that it is given.
class AllocatorPass final : public llvm::MachineFunctionPass {
 public:
  AllocatorPass(const AllocatorSettings& settings, Agent& agent, AllocatorTally& tally)
      : MachineFunctionPass(id), settings_(settings), agent_(agent), tally_(tally) {}

  llvm::StringRef getPassName() const override { return "optgym's register allocator"; }

  void getAnalysisUsage(llvm::AnalysisUsage& usage) const override {
    usage.setPreservesCFG();
    Keep<llvm::MachineBlockFrequencyInfoWrapperPass, llvm::LiveIntervalsWrapperPass,
         llvm::SlotIndexesWrapperPass, llvm::LiveDebugVariablesWrapperLegacy,
         llvm::LiveStacksWrapperLegacy, llvm::MachineDominatorTreeWrapperPass,
         llvm::MachineLoopInfoWrapperPass, llvm::VirtRegMapWrapperLegacy,
         llvm::LiveRegMatrixWrapperLegacy>(usage);
    MachineFunctionPass::getAnalysisUsage(usage);
  }

  bool runOnMachineFunction(llvm::MachineFunction& function) override {
    if (!settings_.is_chosen(function.getName())) return false;
    function.getRegInfo().freezeReservedRegs();
    classes_.runOnMachineFunction(function);
    const Machine machine{function,
                          getAnalysis<llvm::MachineModuleInfoWrapperPass>().getMMI(),
                          getAnalysis<llvm::LiveIntervalsWrapperPass>().getLIS(),
                          getAnalysis<llvm::LiveRegMatrixWrapperLegacy>().getLRM(),
                          getAnalysis<llvm::VirtRegMapWrapperLegacy>().getVRM(),
                          getAnalysis<llvm::LiveStacksWrapperLegacy>().getLS(),
                          getAnalysis<llvm::LiveDebugVariablesWrapperLegacy>().getLDV(),
                          getAnalysis<llvm::MachineDominatorTreeWrapperPass>().getDomTree(),
                          getAnalysis<llvm::MachineLoopInfoWrapperPass>().getLI(),
                          getAnalysis<llvm::MachineBlockFrequencyInfoWrapperPass>().getMBFI(),
                          classes_};
    machine.matrix.invalidateVirtRegs();
    Allocation(machine, settings_, agent_, tally_).Run();
    if (settings_.verify) Verify(function, *this);
    return true;
  }

 private:
  template <typename... Analyses>
  static void Keep(llvm::AnalysisUsage& usage) {
    (usage.addRequired<Analyses>(), ...);
    (usage.addPreserved<Analyses>(), ...);
  }

  static inline char id = 0;
  const AllocatorSettings& settings_;
  Agent& agent_;
  AllocatorTally& tally_;
  llvm::RegisterClassInfo classes_;
};

}  // namespace

llvm::Pass* NewAllocatorPass(const AllocatorSettings& settings, Agent& agent,
                             AllocatorTally& tally) {
  return new AllocatorPass(settings, agent, tally);
}

}  // namespace optgym
