#include "service/backends/llvm/regalloc/gaps.h"

#include <span>

#include "llvm/ADT/IntEqClasses.h"
#include "service/backends/llvm/codegen/generator.h"

namespace optgym {
namespace {

using Block = llvm::MachineBasicBlock;
using Cost = AllocationCost;

constexpr int kSweeps = 4;
constexpr double kTolerance = 1e-4;  // Frequencies that should balance do so only roughly.

double SpillCost(const Use& use) {
  return (use.reads ? Cost::kLoad : 0) + (use.writes ? Cost::kStore : 0);
}

// Looks for the parts of one range in which some register is still free. It borrows all that it is
// given.
class GapFinder {
 public:
  GapFinder(const Ranges& ranges, const Range& range, const Extent& extent)
      : machine_(ranges.machine()),
        interval_(ranges.IntervalOf(range)),
        order_(machine_.classes.getOrder(&ranges.ClassOf(range))),
        extent_(extent) {
    llvm::DenseMap<const Block*, int> positions;
    std::span<const Use> left = extent.uses;
    for (const Block* block : extent.blocks) {
      positions[block] = static_cast<int>(nodes_.size());
      const auto end = llvm::find_if(
          left, [&](const Use& use) { return use.instruction->getParent() != block; });
      Node& node =
          nodes_.emplace_back(block, machine_.Frequency(*block), std::span(left.begin(), end));
      left = {end, left.end()};
      for (const Use& use : node.uses) {
        node.worth += SpillCost(use) * node.frequency;
        node.writes |= use.writes;
      }
    }
    for (Node& node : nodes_) {
      if (!machine_.intervals.isLiveInToMBB(interval_, node.block)) continue;
      for (const Block* source : node.block->predecessors()) {
        const auto found = positions.find(source);
        if (found == positions.end()) continue;
        node.sources.push_back(found->second);
        nodes_[found->second].targets.push_back(positions[node.block]);
      }
    }
  }

  std::vector<SplitPoint> Run() {
    std::set<std::vector<bool>> tried;
    for (const llvm::MCPhysReg reg : nodes_.size() > 1 ? order_ : order_.take_front(0)) {
      std::vector<bool> free;
      free.reserve(nodes_.size());
      for (const Node& node : nodes_) free.push_back(IsFreeIn(*node.block, reg));
      if (tried.insert(free).second) Offer(AcrossBlocks(free));
    }
    for (const Node& node : nodes_) {
      if (node.uses.size() > 1) Offer(WithinBlock(node));
    }
    return std::move(points_);
  }

 private:
  struct Node {
    const Block* block;
    double frequency;
    std::span<const Use> uses;
    double worth = 0;  // What spilling costs here.
    bool writes = false;
    std::vector<int> sources;  // Along the edges on which the range is live.
    std::vector<int> targets;
  };

  void Offer(SplitPoint point) {
    if (point.gain > kTolerance && CanSplitAround(point.region, extent_, machine_)) {
      points_.push_back(std::move(point));
    }
  }

  // Whether nothing needs `reg` where the range is live between two places in `block`.
  bool IsFree(const Block& block, llvm::SlotIndex from, llvm::SlotIndex to,
              llvm::MCRegister reg) const {
    const auto calls = machine_.intervals.getRegMaskSlotsInBlock(block.getNumber());
    const auto masks = machine_.intervals.getRegMaskBitsInBlock(block.getNumber());
    for (const auto* segment = interval_.find(from);
         segment != interval_.end() && segment->start < to; ++segment) {
      const llvm::SlotIndex start = std::max(segment->start, from);
      const llvm::SlotIndex end = std::min(segment->end, to);
      for (const auto* call = llvm::upper_bound(calls, start); call != calls.end() && *call < end;
           ++call) {
        if (llvm::MachineOperand::clobbersPhysReg(masks[call - calls.begin()], reg)) return false;
      }
      for (const llvm::MCRegUnit unit : machine_.target.regunits(reg)) {
        const auto holder =
            machine_.matrix.getLiveUnions()[static_cast<unsigned>(unit)].find(start);
        if (holder.valid() && holder.start() < end) return false;
        if (machine_.intervals.getRegUnit(unit).overlaps(start, end)) return false;
      }
    }
    return true;
  }

  bool IsFreeIn(const Block& block, llvm::MCRegister reg) const {
    return !block.isEHPad() && IsFree(block, machine_.intervals.getMBBStartIdx(&block),
                                      machine_.intervals.getMBBEndIdx(&block), reg);
  }

  // Of the copies on the edges into `target`, placed as SplitAround does.
  double EdgeCost(int target, const std::vector<bool>& inside, bool written) const {
    const Node& node = nodes_[target];
    double frequency = 0;
    size_t crossing = 0;
    for (const int source : node.sources) {
      if (inside[source] == inside[target]) continue;
      frequency += nodes_[source].frequency;
      ++crossing;
    }
    if (crossing > 0 && crossing == node.sources.size()) frequency = node.frequency;
    const double leaving = written ? Cost::kStore : 0;
    return frequency * (inside[target] ? Cost::kLoad : leaving);
  }

  double LocalCost(int at, const std::vector<bool>& inside, bool written) const {
    double cost = (inside[at] ? 0 : nodes_[at].worth) + EdgeCost(at, inside, written);
    for (const int target : nodes_[at].targets) {
      if (target != at) cost += EdgeCost(target, inside, written);
    }
    return cost;
  }

  // Starts from all the free blocks, and moves one at a time to the cheaper side.
  SplitPoint AcrossBlocks(const std::vector<bool>& free) const {
    const int count = static_cast<int>(nodes_.size());
    std::vector<bool> inside = free;
    const auto is_written = [&] {
      return llvm::any_of(llvm::seq(count),
                          [&](int at) { return inside[at] && nodes_[at].writes; });
    };
    for (int sweep = 0, moved = 1; sweep < kSweeps && std::exchange(moved, 0) > 0; ++sweep) {
      const bool written = is_written();
      for (int step = 0; step < count; ++step) {
        const int at = sweep % 2 == 0 ? count - 1 - step : step;
        if (!free[at]) continue;
        const bool before = inside[at];
        inside[at] = false;
        const double without = LocalCost(at, inside, written);
        inside[at] = true;
        inside[at] = LocalCost(at, inside, written) < without * (1 - kTolerance);
        moved += inside[at] != before ? 1 : 0;
      }
    }
    return BestComponent(inside);
  }

  // The others stay with the outer register, which can be split again.
  SplitPoint BestComponent(const std::vector<bool>& inside) const {
    const int count = static_cast<int>(nodes_.size());
    llvm::IntEqClasses components(count);
    for (int at = 0; at < count; ++at) {
      for (const int source : nodes_[at].sources) {
        if (inside[at] && inside[source]) components.join(at, source);
      }
    }
    components.compress();
    std::vector<bool> written(count);
    std::vector<double> gains(count);
    for (int at = 0; at < count; ++at) {
      if (inside[at] && nodes_[at].writes) written[components[at]] = true;
    }
    for (int at = 0; at < count; ++at) {
      if (inside[at]) gains[components[at]] += nodes_[at].worth - EdgeCost(at, inside, false);
      for (const int source : nodes_[at].sources) {
        if (inside[at] || !inside[source] || !written[components[source]]) continue;
        const bool sole = nodes_[at].sources.size() == 1;
        gains[components[source]] -= Cost::kStore * nodes_[sole ? at : source].frequency;
      }
    }
    const auto best = static_cast<unsigned>(std::ranges::max_element(gains) - gains.begin());
    SplitPoint point{SplitPoint::Kind::kAroundBlocks, 0, gains[best]};
    for (int at = count - 1; at >= 0; --at) {
      if (!inside[at] || components[at] != best) continue;
      point.region.blocks.insert(nodes_[at].block);
      if (!nodes_[at].uses.empty()) point.use = PositionOf(nodes_[at].uses.front());
    }
    if (point.region.blocks.size() == nodes_.size()) point.gain = 0;  // That is no split.
    return point;
  }

  SplitPoint WithinBlock(const Node& node) const {
    SplitPoint best{SplitPoint::Kind::kAroundUses};
    const std::span<const Use> uses = node.uses;
    for (const llvm::MCPhysReg reg : order_) {
      double saved = 0;
      bool written = false;
      for (size_t first = 0, last = 0;
           last < uses.size() && !uses[last].instruction->isTerminator(); ++last) {
        if (last > 0 && !IsFree(*node.block, uses[last - 1].index.getRegSlot(),
                                uses[last].index.getRegSlot(), reg)) {
          std::tie(first, saved, written) = std::tuple(last, 0.0, false);
        }
        saved += SpillCost(uses[last]);
        written |= uses[last].writes;
        const bool copied_back = written && interval_.Query(uses[last].index).valueOut() != nullptr;
        const double gain = node.frequency * (saved - (uses[first].reads ? Cost::kLoad : 0) -
                                              (copied_back ? Cost::kStore : 0));
        const bool whole = last - first + 1 == extent_.uses.size() && nodes_.size() == 1;
        if (last > first && !whole && gain > best.gain) {
          best = {best.kind,
                  PositionOf(uses[first]),
                  gain,
                  {.from = uses[first].instruction, .to = uses[last].instruction}};
        }
      }
    }
    return best;
  }

  int PositionOf(const Use& use) const { return static_cast<int>(&use - extent_.uses.data()); }

  const Machine& machine_;
  const llvm::LiveInterval& interval_;
  const llvm::ArrayRef<llvm::MCPhysReg> order_;
  const Extent& extent_;
  std::vector<Node> nodes_;
  std::vector<SplitPoint> points_;
};

}  // namespace

std::vector<SplitPoint> FindGaps(const Ranges& ranges, const Range& range, const Extent& extent) {
  return GapFinder(ranges, range, extent).Run();
}

}  // namespace optgym
