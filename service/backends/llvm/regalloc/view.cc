#include "service/backends/llvm/regalloc/view.h"

#include "llvm/CodeGen/MIRPrinter.h"
#include "service/backends/llvm/regalloc/details.h"
#include "service/backends/llvm/regalloc/graph.h"

namespace optgym {
namespace {

// A row of Choices. Its layout is released: add only at the end.
struct Choice {
  double kind = 0;
  double position = 0;
  double weight = 0;
  double is_pinned = 0;
  double size = 0;
  double gain = 0;
  double frequency = 0;
  double is_callee_saved = 0;
  double is_new = 0;
};
constexpr std::array kChoiceLabels = {"kind", "position",  "weight",          "is_pinned", "size",
                                      "gain", "frequency", "is_callee_saved", "is_new"};

Choice OfRange(const Range& range) {
  return {.weight = range.pinned ? 0 : range.priority,
          .is_pinned = static_cast<double>(range.pinned),
          .size = static_cast<double>(range.size)};
}

Choice OfColour(const View& view, int32_t reg) {
  const Machine& machine = view.ranges.machine();
  const auto colour =
      llvm::find_if(*view.colours, [&](const Colour& each) { return each.reg == reg; });
  Choice choice{.position = static_cast<double>(colour - view.colours->begin()),
                .size = static_cast<double>(colour->victims.size()),
                .gain = colour->saved,
                .is_callee_saved =
                    static_cast<double>(machine.classes.getLastCalleeSavedAlias(reg).isValid()),
                .is_new = static_cast<double>(!machine.matrix.isPhysRegUsed(reg))};
  for (const Range* victim : colour->victims) {
    choice.weight += victim->pinned ? 0 : victim->priority;
    choice.is_pinned += victim->pinned ? 1 : 0;
  }
  return choice;
}

Choice ChoiceAt(const View& view, int32_t index) {
  if (view.phase == Phase::kPick) return OfRange(view.ranges.all()[index]);
  if (view.phase == Phase::kColour) return OfColour(view, index);
  if (view.phase == Phase::kTask) {
    // Looking for gaps is the dearest part of a step, and of no use while a register is free.
    const bool matters = index == kSplitIt && view.colours->empty();
    return {.kind = static_cast<double>(index), .gain = matters ? view.points->BestGain() : 0};
  }
  const SplitPoint& point = view.points->All()[index];
  const Use& use = view.points->extent().uses[point.use];
  return {.kind = static_cast<double>(point.kind),
          .position = static_cast<double>(point.use),
          .size = static_cast<double>(point.region.blocks.size()),
          .gain = point.gain,
          .frequency = view.ranges.machine().Frequency(*use.instruction->getParent())};
}

std::string NameAt(const View& view, int32_t index) {
  if (view.phase == Phase::kPick)
    return "%" + std::to_string(view.ranges.all()[index].reg.virtRegIndex());
  if (view.phase == Phase::kColour)
    return llvm::StringRef(view.ranges.machine().target.getName(index)).lower();
  if (view.phase == Phase::kTask) return std::array{"colour", "split", "spill"}[index];
  const SplitPoint& point = view.points->All()[index];
  return std::array{"before use ", "around uses from ",
                    "around blocks from use "}[static_cast<int>(point.kind)] +
         std::to_string(point.use);
}

// A row for each of `items`.
Floats Rows(auto&& items, size_t width, auto row_of) {
  Floats rows{{0, static_cast<int32_t>(width)}};
  for (const auto& item : items) {
    llvm::append_range(rows.values, row_of(item));
    ++rows.shape[0];
  }
  return rows;
}

std::string Lines(auto&& items, auto line_of) {
  return llvm::join(llvm::map_range(items, line_of), "\n");
}

std::vector<const llvm::MachineInstr*> Instructions(const Machine& machine) {
  std::vector<const llvm::MachineInstr*> all;
  for (const llvm::MachineBasicBlock& block : machine.function) {
    for (const llvm::MachineInstr& each : block) {
      if (!each.isDebugInstr()) all.push_back(&each);
    }
  }
  return all;
}

Ints Segments(Ranges& ranges) {
  const llvm::SlotIndex first = ranges.machine().intervals.getSlotIndexes()->getZeroIndex();
  Ints rows{{0, 3}};
  for (const Range& range : ranges.all()) {
    if (!range.live()) continue;
    for (const auto& segment : ranges.IntervalOf(range)) {
      rows.values.insert(rows.values.end(), {range.id, first.getApproxInstrDistance(segment.start),
                                             first.getApproxInstrDistance(segment.end)});
      ++rows.shape[0];
    }
  }
  return rows;
}

std::string RegisterOf(const Range& range, const Machine& machine) {
  if (range.state != Range::State::kColoured) return "";
  return llvm::StringRef(machine.target.getName(machine.assignments.getPhys(range.reg))).lower();
}

std::optional<Observation> ObserveFunction(const View& view, std::string_view name) {
  Ranges& ranges = view.ranges;
  const Machine& machine = ranges.machine();
  if (name == "Function") return machine.function.getName().str();
  if (name == "InterferenceGraph") return InterferenceGraph(ranges);
  if (name == "RangeSegments") return Segments(ranges);
  if (name == "RangeRegisters")
    return Lines(ranges.all(), [&](const Range& each) { return RegisterOf(each, machine); });
  if (name == "RangeFeatures") {
    return Rows(ranges.all(), RangeLabels().size(),
                [&](const Range& each) { return RangeFeatures(ranges, each, /*pressure=*/true); });
  }
  if (name == "RangeEmbeddings") {
    return Rows(ranges.all(), Vocabulary::kSize, [&](const Range& each) {
      return view.vocabulary.Embed(ranges.UsesOf(each), machine);
    });
  }
  if (name == "InstructionEmbeddings") {
    return Rows(Instructions(machine), Vocabulary::kSize, [&](const llvm::MachineInstr* each) {
      return view.vocabulary.Embed(*each, machine);
    });
  }
  if (name == "InstructionTokens") {
    return Lines(Instructions(machine), [&](const llvm::MachineInstr* each) {
      return llvm::join(TokensOf(*each, machine), " ");
    });
  }
  if (name != "MIR") return std::nullopt;
  std::string text;
  llvm::raw_string_ostream stream(text);
  llvm::printMIR(stream, machine.module, machine.function);
  return text;
}

}  // namespace

std::optional<Observation> View::Observe(std::string_view name) const {
  if (name == "Range") return Floats::Of(RangeFeatures(ranges, range, /*pressure=*/true));
  if (name == "RangeIndex") return int64_t{range.id};
  if (name == "Choices") {
    return Rows(legal, kChoiceLabels.size(), [&](int32_t index) {
      return std::bit_cast<std::array<double, kChoiceLabels.size()>>(ChoiceAt(*this, index));
    });
  }
  if (name == "ChoiceDetails") return ChoiceDetails(*this);
  if (name == "ChoiceNames")
    return Lines(legal, [&](int32_t index) { return NameAt(*this, index); });
  if (name == "Neighbourhood") return Neighbourhood(ranges, range).Nodes(vocabulary);
  if (name == "NeighbourhoodEdges") return Neighbourhood(ranges, range).Edges();
  if (name != "UseDistances") return ObserveFunction(*this, name);
  const std::vector<Use> uses = ranges.UsesOf(range);
  std::vector<int64_t> distances;
  for (size_t i = 1; i < uses.size(); ++i)
    distances.push_back(InstructionsBetween(uses[i - 1], uses[i]));
  return Ints::Of(std::move(distances));
}

std::vector<ObservationSpec> AllocationObservations() {
  using enum ObservationType;
  constexpr int32_t kNear = Neighbourhood::kSize;
  constexpr int32_t kEmbedding = Vocabulary::kSize;
  const std::vector<std::string> labels = RangeLabels();
  const auto width = static_cast<int32_t>(labels.size());
  return {
      {"Range",
       "The features of the range that was picked, or else of the most urgent.",
       kFloats,
       {width},
       labels},
      {"RangeIndex", "That range's node in the graph.", kInteger},
      {"UseDistances", "Instructions between each of its uses and the next.", kInts, {-1}},
      {"Choices",
       "A row for each legal index, in order.",
       kFloats,
       {-1, kChoiceLabels.size()},
       {kChoiceLabels.begin(), kChoiceLabels.end()}},
      {"ChoiceNames", "A line for each.", kText},
      {"Neighbourhood",
       "Features and embeddings of that range, and of those that compete with it.",
       kFloats,
       {kNear, width + kEmbedding}},
      {"NeighbourhoodEdges", "1 where two of them interfere.", kFloats, {kNear, kNear}},
      {"InterferenceGraph", "All the function's ranges. A node's number is its index in `pick`.",
       kGraph},
      {"RangeFeatures", "The features of each node.", kFloats, {-1, width}, labels},
      {"RangeEmbeddings",
       "For each node, the mean embedding of the instructions that use it.",
       kFloats,
       {-1, kEmbedding}},
      {"InstructionEmbeddings",
       "An embedding of each machine instruction of the function.",
       kFloats,
       {-1, kEmbedding}},
      {"InstructionTokens", "A line for each: its opcode, and its operands' classes.", kText},
      {"RangeSegments",
       "A row for each stretch of the function in which a node is live, roughly in instructions.",
       kInts,
       {-1, 3},
       {"node", "start", "end"}},
      {"RangeRegisters", "A line for each node: its register's name, if it has one.", kText},
      {"ChoiceDetails",
       "More columns for the rows of Choices, about copies and the ranges that still wait.",
       kFloats,
       {-1, kDetailLabels.size()},
       {kDetailLabels.begin(), kDetailLabels.end()}},
  };
}

}  // namespace optgym
