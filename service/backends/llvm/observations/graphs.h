#ifndef OPTGYM_SERVICE_BACKENDS_LLVM_OBSERVATIONS_GRAPHS_H_
#define OPTGYM_SERVICE_BACKENDS_LLVM_OBSERVATIONS_GRAPHS_H_

#include <string>
#include <vector>

#include "llvm/IR/Module.h"
#include "service/env/observation.h"

namespace optgym {

// In the module's order, declarations included, escaped as in IR text.
std::vector<std::string> FunctionNames(const llvm::Module& module);

// A node for each block, and an edge for each way out of it.
Graph ControlFlowGraph(llvm::Module& module);
std::vector<std::string> BlockFeatureLabels();

// A node for each function, and an edge for each pair of caller and direct callee.
Graph CallGraph(const llvm::Module& module);
std::vector<std::string> FunctionFeatureLabels();

}  // namespace optgym

#endif  // OPTGYM_SERVICE_BACKENDS_LLVM_OBSERVATIONS_GRAPHS_H_
