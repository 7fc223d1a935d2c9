#include "service/backends/llvm/observations/graphs.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/CFG.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"

namespace optgym {
namespace {

// Gathers a graph whose nodes have a row of features, and whose edges have one number.
class Builder {
 public:
  void AddNode(std::initializer_list<int64_t> features) {
    ++nodes_;
    features_.insert(features_.end(), features);
  }
  void AddEdge(int64_t source, int64_t target, int64_t value) {
    sources_.push_back(source);
    targets_.push_back(target);
    values_.push_back(value);
  }

  Graph Finish(const llvm::Module& module, size_t columns, const std::string& edge_value) {
    Graph graph{.num_nodes = nodes_, .names = FunctionNames(module)};
    graph.nodes["features"] = {{nodes_, static_cast<int32_t>(columns)}, std::move(features_)};
    llvm::append_range(sources_, targets_);
    graph.edge_index = {{2, static_cast<int32_t>(targets_.size())}, std::move(sources_)};
    graph.edges[edge_value] = Ints::Of(std::move(values_));
    return graph;
  }

 private:
  int32_t nodes_ = 0;
  std::vector<int64_t> features_;
  std::vector<int64_t> sources_;
  std::vector<int64_t> targets_;
  std::vector<int64_t> values_;
};

template <typename Kind>
int64_t Count(const llvm::BasicBlock& block) {
  return llvm::count_if(block, llvm::IsaPred<Kind>);
}

}  // namespace

std::vector<std::string> FunctionNames(const llvm::Module& module) {
  std::vector<std::string> names;
  for (const llvm::Function& function : module) {
    llvm::raw_string_ostream stream(names.emplace_back());
    llvm::printEscapedString(function.getName(), stream);
  }
  return names;
}

std::vector<std::string> BlockFeatureLabels() {
  return {"instructions", "phis", "loads", "stores", "calls", "loop_depth", "is_entry"};
}

Graph ControlFlowGraph(llvm::Module& module) {
  Builder builder;
  std::vector<int64_t> functions;
  for (const auto& [number, function] : llvm::enumerate(module)) {
    if (function.isDeclaration()) continue;
    const llvm::DominatorTree dominators(function);
    const llvm::LoopInfo loops(dominators);
    llvm::DenseMap<const llvm::BasicBlock*, int64_t> ids;
    for (const llvm::BasicBlock& block : function) {
      ids[&block] = std::ssize(functions);
      functions.push_back(static_cast<int64_t>(number));
      builder.AddNode({std::ssize(block), Count<llvm::PHINode>(block), Count<llvm::LoadInst>(block),
                       Count<llvm::StoreInst>(block), Count<llvm::CallBase>(block),
                       loops.getLoopDepth(&block), block.isEntryBlock()});
    }
    for (const llvm::BasicBlock& block : function) {
      int64_t position = 0;
      for (const llvm::BasicBlock* next : llvm::successors(&block)) {
        builder.AddEdge(ids[&block], ids[next], position++);
      }
    }
  }
  Graph graph = builder.Finish(module, BlockFeatureLabels().size(), "position");
  graph.nodes["function"] = Ints::Of(std::move(functions));
  return graph;
}

std::vector<std::string> FunctionFeatureLabels() {
  return {"instructions",   "blocks",   "arguments",    "indirect_calls",
          "is_declaration", "is_local", "address_taken"};
}

Graph CallGraph(const llvm::Module& module) {
  llvm::DenseMap<const llvm::Function*, int64_t> ids;
  for (const llvm::Function& function : module) ids.try_emplace(&function, ids.size());
  Builder builder;
  for (const llvm::Function& function : module) {
    llvm::MapVector<int64_t, int64_t> calls;
    int64_t indirect = 0;
    for (const llvm::Instruction& instruction : llvm::instructions(function)) {
      const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
      if (call == nullptr) continue;
      if (const llvm::Function* callee = call->getCalledFunction()) ++calls[ids[callee]];
      if (call->isIndirectCall()) ++indirect;
    }
    builder.AddNode({function.getInstructionCount(), std::ssize(function),
                     static_cast<int64_t>(function.arg_size()), indirect, function.isDeclaration(),
                     function.hasLocalLinkage(), function.hasAddressTaken()});
    for (const auto& [callee, count] : calls) builder.AddEdge(ids[&function], callee, count);
  }
  return builder.Finish(module, FunctionFeatureLabels().size(), "calls");
}

}  // namespace optgym
