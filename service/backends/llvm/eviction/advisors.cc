#include "service/backends/llvm/eviction/advisors.h"

#include "llvm/CodeGen/LiveIntervals.h"
#include "llvm/CodeGen/LiveRegMatrix.h"
#include "llvm/CodeGen/MIRPrinter.h"
#include "llvm/CodeGen/MachineBlockFrequencyInfo.h"
#include "llvm/CodeGen/MachineModuleInfo.h"
#include "llvm/CodeGen/RegAllocEvictionAdvisor.h"
#include "llvm/CodeGen/RegAllocPriorityAdvisor.h"
#include "llvm/CodeGen/RegisterClassInfo.h"
#include "llvm/CodeGen/VirtRegMap.h"
#include "service/backends/llvm/codegen/generator.h"
#include "service/base/hash.h"

namespace optgym {
namespace {

// Their layouts are released: add only at the end.
constexpr std::array kRangeLabels = {"weight",   "size",         "uses",    "is_local",
                                     "has_hint", "is_spillable", "is_split"};
constexpr std::array kChoiceLabels = {
    "kind", "position",     "ranges",       "max_weight", "weight",
    "size", "broken_hints", "local_ranges", "is_hint",    "is_new_callee_saved"};
constexpr std::array kDetailLabels = {"is_default", "spill_cost", "copies", "rematerializable"};
constexpr std::array kPriorities = {"llvm", "first", "last", "sooner", "later"};

using Choice = std::array<double, kChoiceLabels.size()>;
using Detail = std::array<double, kDetailLabels.size()>;

struct Shared {
  const AdvisorSettings& settings;
  Agent& agent;
  llvm::ImmutablePass* owner = nullptr;
  const llvm::MachineBlockFrequencyInfo* frequencies = nullptr;  // Of the present function.
};

// The observations that both phases have.
struct Subject {
  double Weight() const { return range.isSpillable() ? range.weight() : 0; }
  double Size() const {
    return static_cast<double>(range.getSize()) / int{llvm::SlotIndex::InstrDist};
  }
  double IsLocal() const { return intervals.intervalIsInOneMBB(range) != nullptr; }

  // Adds the range's part to a row of ChoiceDetails.
  void AddTo(Detail& detail, const Shared& shared) const {
    auto& [is_default, spill_cost, copies, rematerializable] = detail;
    for (const llvm::MachineOperand& use :
         assignments.getRegInfo().reg_nodbg_operands(range.reg())) {
      const double frequency =
          shared.frequencies->getBlockFreqRelativeToEntryBlock(use.getParent()->getParent());
      spill_cost += frequency * (use.isDef() ? AllocationCost::kStore : AllocationCost::kLoad);
      copies += use.getParent()->isCopy() ? frequency : 0;
    }
    const llvm::MachineInstr* definition = assignments.getRegInfo().getUniqueVRegDef(range.reg());
    rematerializable += definition != nullptr && definition->isRematerializable() ? 1 : 0;
  }

  std::optional<Observation> Observe(std::string_view name, const Shared& shared) const {
    const llvm::MachineFunction& function = assignments.getMachineFunction();
    if (name == "Function") return function.getName().str();
    if (name == "Range") {
      const auto uses = assignments.getRegInfo().reg_nodbg_operands(range.reg());
      return Floats::Of({Weight(), Size(),
                         static_cast<double>(std::distance(uses.begin(), uses.end())), IsLocal(),
                         static_cast<double>(assignments.hasKnownPreference(range.reg())),
                         static_cast<double>(range.isSpillable()),
                         static_cast<double>(assignments.getOriginal(range.reg()) != range.reg())});
    }
    if (name != "MIR") return std::nullopt;
    std::string text;
    llvm::raw_string_ostream stream(text);
    llvm::printMIR(stream, shared.owner->getAnalysis<llvm::MachineModuleInfoWrapperPass>().getMMI(),
                   function);
    return text;
  }

  const llvm::LiveInterval& range;
  const llvm::LiveIntervals& intervals;
  const llvm::VirtRegMap& assignments;
};

template <size_t kWidth>
Floats Rows(const std::vector<std::array<double, kWidth>>& choices) {
  Floats rows{{static_cast<int32_t>(choices.size()), kWidth}};
  for (const auto& choice : choices) llvm::append_range(rows.values, choice);
  return rows;
}

// Offers LLVM's choice, each register that LLVM would clear for a hint, and no eviction. Greedy's
// own rules then keep evictions from going round in circles. It borrows `shared` from its Analysis.
class Evictor final : public llvm::RegAllocEvictionAdvisor {
 public:
  Evictor(const llvm::MachineFunction& function, const llvm::RAGreedy& greedy, const Shared& shared)
      : RegAllocEvictionAdvisor(function, greedy),
        stock_(std::make_unique<llvm::DefaultEvictionAdvisor>(function, greedy)),
        shared_(shared),
        chosen_(shared.settings.is_chosen(function.getName())) {}

  bool canEvictHintInterference(const llvm::LiveInterval& range, llvm::MCRegister reg,
                                const llvm::SmallVirtRegSet& fixed) const override {
    return stock_->canEvictHintInterference(range, reg, fixed);
  }

  llvm::MCRegister tryFindEvictionCandidate(const llvm::LiveInterval& range,
                                            const llvm::AllocationOrder& order, uint8_t cost_limit,
                                            const llvm::SmallVirtRegSet& fixed) const override {
    const llvm::MCRegister advice =
        stock_->tryFindEvictionCandidate(range, order, cost_limit, fixed);
    // With a limit, greedy has a register already and only seeks a cheaper one.
    if (!chosen_ || shared_.agent.hurried() || cost_limit != UINT8_MAX) return advice;
    llvm::SmallVector<llvm::MCPhysReg, 8> hints;
    llvm::ArrayRef<llvm::MCPhysReg> allowed = RegClassInfo.getOrder(MRI->getRegClass(range.reg()));
    if (TRI->getRegAllocationHints(range.reg(), allowed, hints, MF, VRM, Matrix)) allowed = hints;
    std::vector<int32_t> legal = {static_cast<int32_t>(advice.id())};
    if (range.isSpillable() && advice.isValid()) legal.push_back(0);
    for (const llvm::MCPhysReg reg : allowed) {
      if (reg != advice && canEvictHintInterference(range, reg, fixed)) legal.push_back(reg);
    }
    if (legal.size() == 1) return advice;
    llvm::sort(legal);
    const Subject subject{range, *LIS, *VRM};
    const auto observe = [&](std::string_view name) -> std::optional<Observation> {
      if (name == "ChoiceDetails") return Details(range, legal, advice);
      std::vector<Choice> choices;
      std::vector<std::string> names;
      if (name != "Choices" && name != "ChoiceNames") return subject.Observe(name, shared_);
      for (const int32_t reg : legal) {
        choices.push_back(reg == 0 ? Keeping(subject) : Evicting(range, reg, allowed, hints));
        names.push_back(reg == 0 ? "none" : llvm::StringRef(TRI->getName(reg)).lower());
      }
      return name == "Choices" ? Observation(Rows(choices)) : llvm::join(names, "\n");
    };
    const Decision decision{kEvictPhase, static_cast<int32_t>(TRI->getNumRegs()), legal,
                            advice.id()};
    return shared_.agent.Ask(decision, HashOf(range.reg().id(), legal.size()), observe);
  }

 private:
  // The range itself is then the one that goes without.
  static Choice Keeping(const Subject& subject) {
    return {0, 0, 1, subject.Weight(), subject.Weight(), subject.Size(), 0, subject.IsLocal()};
  }

  llvm::SmallSetVector<const llvm::LiveInterval*, 8> Victims(const llvm::LiveInterval& range,
                                                             llvm::MCRegister reg) const {
    llvm::SmallSetVector<const llvm::LiveInterval*, 8> victims;
    for (const llvm::MCRegUnit unit : TRI->regunits(reg)) {
      // A query of its own: greedy's cached ones count differently once they have seen more.
      llvm::LiveIntervalUnion::Query query(range,
                                           Matrix->getLiveUnions()[static_cast<unsigned>(unit)]);
      victims.insert_range(query.interferingVRegs());
    }
    return victims;
  }

  Floats Details(const llvm::LiveInterval& range, const std::vector<int32_t>& legal,
                 llvm::MCRegister advice) const {
    std::vector<Detail> details;
    for (const int32_t reg : legal) {
      Detail& detail =
          details.emplace_back(Detail{static_cast<double>(std::cmp_equal(reg, advice.id()))});
      if (reg == 0) {
        Subject{range, *LIS, *VRM}.AddTo(detail, shared_);
        continue;
      }
      for (const llvm::LiveInterval* each : Victims(range, reg))
        Subject{*each, *LIS, *VRM}.AddTo(detail, shared_);
    }
    return Rows(details);
  }

  Choice Evicting(const llvm::LiveInterval& range, llvm::MCRegister reg,
                  llvm::ArrayRef<llvm::MCPhysReg> order,
                  llvm::ArrayRef<llvm::MCPhysReg> hints) const {
    const auto victims = Victims(range, reg);
    Choice choice{};
    auto& [kind, position, count, max_weight, weight, size, broken, local, is_hint, is_new] =
        choice;
    kind = 1;
    position = static_cast<double>(llvm::find(order, reg) - order.begin());
    count = static_cast<double>(victims.size());
    is_hint = llvm::is_contained(hints, reg);
    is_new = isUnusedCalleeSavedReg(reg);
    for (const llvm::LiveInterval* each : victims) {
      const Subject victim{*each, *LIS, *VRM};
      max_weight = std::max(max_weight, victim.Weight());
      weight += victim.Weight();
      size += victim.Size();
      broken += VRM->hasPreferredPhys(each->reg()) ? 1 : 0;
      local += victim.IsLocal();
    }
    return choice;
  }

  const std::unique_ptr<llvm::RegAllocEvictionAdvisor> stock_;
  const Shared& shared_;
  const bool chosen_;
};

// Asks the agent for the priority of each range in greedy's queue. It borrows `shared` from its
// Analysis.
class Prioritiser final : public llvm::RegAllocPriorityAdvisor {
 public:
  Prioritiser(const llvm::MachineFunction& function, const llvm::RAGreedy& greedy,
              llvm::SlotIndexes* indexes, const Shared& shared)
      : RegAllocPriorityAdvisor(function, greedy, indexes),
        stock_(std::make_unique<llvm::DefaultPriorityAdvisor>(function, greedy, indexes)),
        shared_(shared),
        chosen_(shared.settings.is_chosen(function.getName())) {}

  unsigned getPriority(const llvm::LiveInterval& range) const override {
    const unsigned advice = stock_->getPriority(range);
    if (!chosen_ || shared_.agent.hurried()) return advice;
    const auto observe = [&](std::string_view name) -> std::optional<Observation> {
      if (name == "ChoiceNames") return llvm::join(kPriorities, "\n");
      const Subject subject{range, *LIS, *VRM};
      if (name == "ChoiceDetails") {
        Detail own{};
        subject.AddTo(own, shared_);
        std::vector<Detail> details(kPriorities.size(), own);
        details[0][0] = 1;
        return Rows(details);
      }
      if (name != "Choices") return subject.Observe(name, shared_);
      std::vector<Choice> choices(kPriorities.size());
      for (size_t i = 0; i < choices.size(); ++i) choices[i][0] = static_cast<double>(i);
      return Rows(choices);
    };
    const int32_t index = shared_.agent.Ask({kPriorityPhase, kPriorities.size(), {}, 0},
                                            HashOf(range.reg().id(), advice), observe);
    // The low bits order ranges of one rank, mostly by size.
    constexpr unsigned kLow = (1U << 24) - 1;
    const unsigned rank = advice & ~kLow;
    const unsigned low = advice & kLow;
    return std::array{advice, UINT_MAX, 0U, rank | std::min(low * 4, kLow),
                      rank | (low / 4)}[index];
  }

 private:
  const std::unique_ptr<llvm::RegAllocPriorityAdvisor> stock_;
  const Shared& shared_;
  const bool chosen_;
};

class EvictorProvider final : public llvm::RegAllocEvictionAdvisorProvider {
 public:
  EvictorProvider(llvm::LLVMContext& context, Shared& shared)
      : RegAllocEvictionAdvisorProvider(AdvisorMode::Release, context), shared_(shared) {}

  std::unique_ptr<llvm::RegAllocEvictionAdvisor> getAdvisor(
      const llvm::MachineFunction& function, const llvm::RAGreedy& greedy,
      llvm::MachineBlockFrequencyInfo* frequencies, llvm::MachineLoopInfo* /*loops*/) override {
    shared_.frequencies = frequencies;
    return std::make_unique<Evictor>(function, greedy, shared_);
  }

 private:
  Shared& shared_;
};

class PrioritiserProvider final : public llvm::RegAllocPriorityAdvisorProvider {
 public:
  PrioritiserProvider(llvm::LLVMContext& /*context*/, const Shared& shared)
      : RegAllocPriorityAdvisorProvider(AdvisorMode::Release), shared_(shared) {}

  std::unique_ptr<llvm::RegAllocPriorityAdvisor> getAdvisor(const llvm::MachineFunction& function,
                                                            const llvm::RAGreedy& greedy,
                                                            llvm::SlotIndexes& indexes) override {
    return std::make_unique<Prioritiser>(function, greedy, &indexes, shared_);
  }

 private:
  const Shared& shared_;
};

// Takes the place of LLVM's own analysis of its kind. It shares `shared` with the other kind.
template <typename Base, typename Made>
class Analysis final : public Base {
 public:
  explicit Analysis(std::shared_ptr<Shared> shared)
      : Base(Base::AdvisorMode::Release), shared_(std::move(shared)) {
    shared_->owner = this;
  }

 private:
  void getAnalysisUsage(llvm::AnalysisUsage& usage) const override {
    usage.addRequired<llvm::MachineModuleInfoWrapperPass>();
    usage.setPreservesAll();
  }
  bool doInitialization(llvm::Module& module) override {
    this->Provider = std::make_unique<Made>(module.getContext(), *shared_);
    return false;
  }

  const std::shared_ptr<Shared> shared_;
};

}  // namespace

void AddAdvisors(llvm::legacy::PassManager& passes, const AdvisorSettings& settings, Agent& agent) {
  const auto shared = std::make_shared<Shared>(settings, agent);
  passes.add(new Analysis<llvm::RegAllocEvictionAdvisorAnalysisLegacy, EvictorProvider>(shared));
  if (!settings.priority) return;
  passes.add(
      new Analysis<llvm::RegAllocPriorityAdvisorAnalysisLegacy, PrioritiserProvider>(shared));
}

std::vector<ObservationSpec> AdviceObservations() {
  using enum ObservationType;
  return {
      {"Range",
       "The features of the range that needs a register, or a priority.",
       kFloats,
       {kRangeLabels.size()},
       {kRangeLabels.begin(), kRangeLabels.end()}},
      {"Choices",
       "A row for each legal index, in order: the ranges that would go without.",
       kFloats,
       {-1, kChoiceLabels.size()},
       {kChoiceLabels.begin(), kChoiceLabels.end()}},
      {"ChoiceNames", "A line for each.", kText},
      {"ChoiceDetails",
       "More columns for the rows of Choices.",
       kFloats,
       {-1, kDetailLabels.size()},
       {kDetailLabels.begin(), kDetailLabels.end()}},
  };
}

}  // namespace optgym
