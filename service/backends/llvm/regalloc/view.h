#ifndef OPTGYM_SERVICE_BACKENDS_LLVM_REGALLOC_VIEW_H_
#define OPTGYM_SERVICE_BACKENDS_LLVM_REGALLOC_VIEW_H_

#include "service/backends/llvm/regalloc/embeddings.h"
#include "service/backends/llvm/regalloc/split_points.h"
#include "service/env/spaces.h"

namespace optgym {

// In the order of an episode. Their names are in kPhases.
enum class Phase : uint8_t { kPick, kTask, kColour, kSplit };
inline constexpr std::array kPhases = {"pick", "task", "colour", "split"};

// The indices of the phase `task`.
enum Task : uint8_t { kColourIt, kSplitIt, kSpillIt, kTaskCount };

// One decision, for its observations. It borrows all that it shows, and lasts only while that
// decision waits.
struct View {
  // Nothing for a name that is not in AllocationObservations.
  std::optional<Observation> Observe(std::string_view name) const;

  Ranges& ranges;
  const Vocabulary& vocabulary;
  Phase phase;
  const std::vector<int32_t>& legal;  // Sorted.
  Range& range;                       // In kPick, the most urgent.
  const std::vector<Colour>* colours = nullptr;
  SplitPoints* points = nullptr;
};

std::vector<ObservationSpec> AllocationObservations();

}  // namespace optgym

#endif  // OPTGYM_SERVICE_BACKENDS_LLVM_REGALLOC_VIEW_H_
