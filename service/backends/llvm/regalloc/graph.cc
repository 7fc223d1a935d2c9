#include "service/backends/llvm/regalloc/graph.h"

#include "llvm/ADT/SetVector.h"

namespace optgym {
namespace {

// Their positions are released: add only at the end.
enum Feature : uint8_t {
  kWeight,
  kClass,
  kClassSize,
  kBits,
  kSize,
  kReads,
  kWrites,
  kUseFrequency,
  kMeanUseDistance,
  kLongestUseDistance,
  kLoopDepth,
  kCrossesCall,
  kHasHint,
  kPressure,
  kIsRematerializable,
  kIsPinned,
  kIsWaiting,
  kIsColoured,
  kSplitsLeft,
  kFeatureCount,
};
constexpr std::array<const char*, kFeatureCount> kLabels = {"weight",
                                                            "class",
                                                            "class_size",
                                                            "bits",
                                                            "size",
                                                            "reads",
                                                            "writes",
                                                            "use_frequency",
                                                            "mean_use_distance",
                                                            "longest_use_distance",
                                                            "loop_depth",
                                                            "crosses_call",
                                                            "has_hint",
                                                            "pressure",
                                                            "is_rematerializable",
                                                            "is_pinned",
                                                            "is_waiting",
                                                            "is_coloured",
                                                            "splits_left"};

// Whether two classes share a register, or a part of one.
class Rivalry {
 public:
  explicit Rivalry(const Ranges& ranges) : ranges_(ranges) {}

  bool operator()(const Range& a, const Range& b) {
    const llvm::TargetRegisterClass* ours = &ranges_.ClassOf(a);
    const llvm::TargetRegisterClass* theirs = &ranges_.ClassOf(b);
    return ours == theirs || UnitsOf(ours).anyCommon(UnitsOf(theirs));
  }

 private:
  const llvm::BitVector& UnitsOf(const llvm::TargetRegisterClass* type) {
    const Machine& machine = ranges_.machine();
    const auto [entry, added] = units_.try_emplace(type, machine.target.getNumRegUnits());
    for (const llvm::MCPhysReg reg :
         machine.classes.getOrder(type).take_front(added ? SIZE_MAX : 0)) {
      for (const llvm::MCRegUnit unit : machine.target.regunits(reg))
        entry->second.set(static_cast<unsigned>(unit));
    }
    return entry->second;
  }

  const Ranges& ranges_;
  std::map<const llvm::TargetRegisterClass*, llvm::BitVector> units_;
};

std::vector<std::pair<int32_t, int32_t>> Overlaps(Ranges& ranges) {
  struct Stretch {
    llvm::SlotIndex start;
    llvm::SlotIndex end;
    const Range* range;
  };
  std::vector<Stretch> stretches;
  for (const Range& range : ranges.all()) {
    if (!range.live()) continue;
    for (const auto& segment : ranges.IntervalOf(range))
      stretches.push_back({segment.start, segment.end, &range});
  }
  llvm::sort(stretches, [](const Stretch& a, const Stretch& b) { return a.start < b.start; });
  Rivalry rivals(ranges);
  std::vector<Stretch> open;
  llvm::DenseSet<std::pair<int32_t, int32_t>> pairs;
  for (const Stretch& next : stretches) {
    std::erase_if(open, [&](const Stretch& each) { return each.end <= next.start; });
    for (const Stretch& other : open) {
      if (!rivals(*next.range, *other.range)) continue;
      pairs.insert({next.range->id, other.range->id});
      pairs.insert({other.range->id, next.range->id});
    }
    open.push_back(next);
  }
  std::vector<std::pair<int32_t, int32_t>> sorted(pairs.begin(), pairs.end());
  llvm::sort(sorted);
  return sorted;
}

// Works a summary of a range's uses out again only after an edit, since a range may be as long as
// its function, and is seen at many steps.
const std::vector<double>& Fresh(Range::Summary& summary, const Ranges& ranges, auto compute) {
  if (summary.edits != ranges.edits()) summary = {ranges.edits(), compute()};
  return summary.values;
}

// Zeros for the other features.
std::vector<double> UseFeatures(const std::vector<Use>& uses, const Machine& machine) {
  std::vector<double> values(kFeatureCount);
  for (const auto& [position, use] : llvm::enumerate(uses)) {
    const llvm::MachineBasicBlock& block = *use.instruction->getParent();
    values[kReads] += use.reads ? 1 : 0;
    values[kWrites] += use.writes ? 1 : 0;
    values[kUseFrequency] += machine.Frequency(block);
    values[kLoopDepth] = std::max<double>(values[kLoopDepth], machine.loops.getLoopDepth(&block));
    if (position == 0) continue;
    const double distance = InstructionsBetween(uses[position - 1], use);
    values[kMeanUseDistance] += distance / static_cast<double>(uses.size() - 1);
    values[kLongestUseDistance] = std::max(values[kLongestUseDistance], distance);
  }
  return values;
}

}  // namespace

Graph InterferenceGraph(Ranges& ranges) {
  const Machine& machine = ranges.machine();
  const std::vector<std::pair<int32_t, int32_t>> pairs = Overlaps(ranges);
  Graph graph{static_cast<int32_t>(ranges.all().size()), {{2, static_cast<int32_t>(pairs.size())}}};
  llvm::append_range(graph.edge_index.values, llvm::make_first_range(pairs));
  llvm::append_range(graph.edge_index.values, llvm::make_second_range(pairs));
  std::map<std::string, std::vector<int64_t>> columns;
  for (const Range& range : ranges.all()) {
    const bool coloured = range.state == Range::State::kColoured;
    columns["state"].push_back(static_cast<int64_t>(range.state));
    columns["register"].push_back(coloured ? machine.assignments.getPhys(range.reg).id() : 0);
    columns["class"].push_back(ranges.ClassOf(range).getID());
    columns["virtual_register"].push_back(range.reg.virtRegIndex());
  }
  for (auto& [name, column] : columns) graph.nodes[name] = Ints::Of(std::move(column));
  for (const llvm::TargetRegisterClass* type : machine.target.regclasses()) {
    graph.names.emplace_back(machine.target.getRegClassName(type));
  }
  return graph;
}

std::vector<std::string> RangeLabels() { return {kLabels.begin(), kLabels.end()}; }

std::vector<double> RangeFeatures(Ranges& ranges, const Range& range, bool pressure) {
  if (!range.live()) return std::vector<double>(kFeatureCount);
  const Machine& machine = ranges.machine();
  std::vector<double> values =
      Fresh(range.use_features, ranges, [&] { return UseFeatures(ranges.UsesOf(range), machine); });
  const llvm::LiveInterval& interval = ranges.IntervalOf(range);
  const llvm::TargetRegisterClass& type = ranges.ClassOf(range);
  const llvm::ArrayRef<llvm::MCPhysReg> order = machine.classes.getOrder(&type);
  values[kWeight] = range.pinned ? 0 : interval.weight();
  values[kClass] = type.getID();
  values[kClassSize] = static_cast<double>(order.size());
  values[kBits] = 8 * machine.target.getSpillSize(type);
  values[kSize] = range.size;
  values[kCrossesCall] = machine.matrix.checkRegMaskInterference(interval);
  values[kHasHint] = machine.registers.getSimpleHint(range.reg).isValid();
  if (pressure && range.state == Range::State::kWaiting) {
    values[kPressure] = static_cast<double>(llvm::count_if(
                            order,
                            [&](llvm::MCPhysReg reg) {
                              return machine.matrix.checkInterference(interval, reg) !=
                                     llvm::LiveRegMatrix::IK_Free;
                            })) /
                        values[kClassSize];
  }
  values[kIsRematerializable] = llvm::VirtRegAuxInfo::isRematerializable(
      interval, machine.intervals, machine.assignments, machine.registers, machine.opcodes);
  values[kIsPinned] = range.pinned;
  values[kIsWaiting] = range.state == Range::State::kWaiting;
  values[kIsColoured] = range.state == Range::State::kColoured;
  values[kSplitsLeft] = ranges.SplitsLeft(range);
  return values;
}

Neighbourhood::Neighbourhood(Ranges& ranges, Range& centre) : ranges_(ranges) {
  const Machine& machine = ranges.machine();
  llvm::SmallSetVector<Range*, kSize> members;
  members.insert(&centre);
  for (const llvm::MCPhysReg reg : machine.classes.getOrder(&ranges.ClassOf(centre))) {
    if (members.size() > kSize / 2) break;
    const llvm::MCRegUnit unit = *machine.target.regunits(reg).begin();
    const auto& holders = machine.matrix.query(ranges.IntervalOf(centre), unit).interferingVRegs(1);
    if (!holders.empty()) members.insert(ranges.Find(holders.front()->reg()));
  }
  for (const auto& [priority, id] : ranges.queue()) {
    if (members.size() == kSize) break;
    members.insert(&ranges.all()[id]);
  }
  members_.assign(members.begin(), members.end());
}

Floats Neighbourhood::Nodes(const Vocabulary& vocabulary) const {
  Floats nodes{{kSize, int{kFeatureCount} + Vocabulary::kSize}};
  for (const Range* member : members_) {
    llvm::append_range(nodes.values, RangeFeatures(ranges_, *member, member == members_.front()));
    llvm::append_range(nodes.values, Fresh(member->embedding, ranges_, [&] {
                         const Vocabulary::Vector mean =
                             vocabulary.Embed(ranges_.UsesOf(*member), ranges_.machine());
                         return std::vector(mean.begin(), mean.end());
                       }));
  }
  nodes.values.resize(kSize * nodes.shape[1]);
  return nodes;
}

Floats Neighbourhood::Edges() const {
  Floats edges{{kSize, kSize}, std::vector<double>(kSize * kSize)};
  Rivalry rivals(ranges_);
  for (size_t a = 0; a < members_.size(); ++a) {
    for (size_t b = 0; b < a; ++b) {
      const llvm::LiveInterval& ours = ranges_.IntervalOf(*members_[a]);
      if (!ours.empty() && ours.overlaps(ranges_.IntervalOf(*members_[b])) &&
          rivals(*members_[a], *members_[b])) {
        edges.values[(a * kSize) + b] = edges.values[(b * kSize) + a] = 1;
      }
    }
  }
  return edges;
}

}  // namespace optgym
