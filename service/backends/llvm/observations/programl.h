#ifndef OPTGYM_SERVICE_BACKENDS_LLVM_OBSERVATIONS_PROGRAML_H_
#define OPTGYM_SERVICE_BACKENDS_LLVM_OBSERVATIONS_PROGRAML_H_

#include <cstdint>
#include <string>
#include <vector>

#include "llvm/IR/Module.h"
#include "service/env/observation.h"

namespace optgym {

// The ProGraML graph as CompilerGym 0.2.5 defines it, in an order that depends on the IR alone. Its
// nodes point into the module, which must not change while it is used.
struct ProgramGraph {
  enum class NodeType : uint8_t { kInstruction, kVariable, kConstant };
  enum class Flow : uint8_t { kControl, kData, kCall };

  struct Node {
    NodeType type;
    const llvm::Value* value;  // Null for the root, and a function for a declaration's node.
    int32_t function;
    int32_t block;
  };
  struct Edge {
    Flow flow;
    int32_t source;
    int32_t target;
    int32_t position;
  };

  static ProgramGraph Of(const llvm::Module& module);

  std::vector<Node> nodes;
  std::vector<Edge> edges;
};

// An opcode, a type, "[external]" or "; undefined function".
std::string TextOf(const ProgramGraph::Node& node);

// The texts that ToArrays numbers. Released positions never change.
const std::vector<std::string>& ProgramlVocabulary();

Graph ToArrays(const ProgramGraph& graph);

// In networkx's node-link form, with each node's full text.
std::string ToJson(const ProgramGraph& graph, const llvm::Module& module);

}  // namespace optgym

#endif  // OPTGYM_SERVICE_BACKENDS_LLVM_OBSERVATIONS_PROGRAML_H_
