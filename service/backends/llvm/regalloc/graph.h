#ifndef OPTGYM_SERVICE_BACKENDS_LLVM_REGALLOC_GRAPH_H_
#define OPTGYM_SERVICE_BACKENDS_LLVM_REGALLOC_GRAPH_H_

#include "service/backends/llvm/regalloc/embeddings.h"
#include "service/env/observation.h"

// The ranges of a function as an agent sees them. All is worked out when it is asked for.
namespace optgym {

// An edge each way between live ranges that overlap, and whose classes share a register.
Graph InterferenceGraph(Ranges& ranges);

std::vector<std::string> RangeLabels();
// Zeros for a range that is no longer live. Without `pressure`, that feature is 0.
std::vector<double> RangeFeatures(Ranges& ranges, const Range& range, bool pressure);

// A part of the graph, of fixed size: `centre`, ranges that hold the registers that it could have,
// and the most urgent of those that wait. It borrows `ranges`.
class Neighbourhood {
 public:
  static constexpr int kSize = 16;

  Neighbourhood(Ranges& ranges, Range& centre);

  // Each one's features and embedding, and zeros for the rest.
  Floats Nodes(const Vocabulary& vocabulary) const;
  // The adjacency matrix.
  Floats Edges() const;

 private:
  Ranges& ranges_;
  std::vector<Range*> members_;
};

}  // namespace optgym

#endif  // OPTGYM_SERVICE_BACKENDS_LLVM_REGALLOC_GRAPH_H_
