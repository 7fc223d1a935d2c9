#include "service/backends/llvm/regalloc/split_points.h"

#include "llvm/CodeGen/MachineDominators.h"
#include "service/backends/llvm/regalloc/gaps.h"

namespace optgym {
namespace {

constexpr size_t kMostPoints = 1024;

}  // namespace

const Extent& SplitPoints::extent() {
  if (!extent_) extent_.emplace(ranges_, range_);
  return *extent_;
}

bool SplitPoints::Allowed() { return ranges_.SplitsLeft(range_) > 0 && extent().splittable; }

bool SplitPoints::CanSplitBefore(const Use& use) {
  return use.reads && !use.instruction->isTerminator() && extent().side_entries.empty();
}

bool SplitPoints::Any() {
  return Allowed() &&
         (llvm::any_of(extent().uses, std::bind_front(&SplitPoints::CanSplitBefore, this)) ||
          !All().empty());
}

const std::vector<SplitPoint>& SplitPoints::All() {
  if (all_) return *all_;
  std::vector<SplitPoint>& all = all_.emplace();
  if (!Allowed()) return all;
  all = FindGaps(ranges_, range_, extent());
  for (const auto& [position, use] : llvm::enumerate(extent().uses)) {
    if (!CanSplitBefore(use)) continue;
    all.push_back(
        {SplitPoint::Kind::kBeforeUse, static_cast<int>(position), 0, {.from = use.instruction}});
  }
  if (all.size() > kMostPoints) all.erase(all.begin() + kMostPoints, all.end());
  return all;
}

size_t SplitPoints::Best() {
  return std::ranges::max_element(All(), {}, &SplitPoint::gain) - All().begin();
}

void SplitPoints::Apply(size_t position) {
  Region region = All()[position].region;
  if (All()[position].kind == SplitPoint::Kind::kBeforeUse) {
    for (const llvm::MachineBasicBlock* block : extent().blocks) {
      if (ranges_.machine().dominators.properlyDominates(region.from->getParent(), block)) {
        region.blocks.insert(block);
      }
    }
  }
  SplitAround(region, extent(), ranges_, range_);
}

}  // namespace optgym
