#include "service/backends/llvm/observations/programl.h"

#include "llvm/ADT/DepthFirstIterator.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/IR/CFG.h"
#include "llvm/IR/Constants.h"
#include "service/backends/llvm/observations/operands.h"

namespace optgym {
namespace {

constexpr int32_t kRoot = 0;

// Builds the ProgramGraph of one module, a function at a time.
class ProgramlBuilder {
  using enum ProgramGraph::Flow;
  using enum ProgramGraph::NodeType;

 public:
  ProgramGraph Build(const llvm::Module& module) {
    const size_t instructions = module.getInstructionCount();
    graph_.nodes.reserve(instructions * 5 / 2);
    graph_.edges.reserve(instructions * 9 / 2);
    AddNode({kInstruction, nullptr, 0, 0});
    for (const llvm::Function& function : module) {
      AddFunction(function);
      ++function_;
    }
    for (const llvm::Function& function : module) AddCall(kRoot, function);
    for (const auto& [caller, callee] : calls_) AddCall(caller, *callee);
    // Each use of a constant holds that constant's number until now.
    const auto first_constant = static_cast<int32_t>(graph_.nodes.size());
    for (const auto& [constant, number] : constants_) AddNode({kConstant, constant, 0, block_});
    for (const size_t edge : constant_edges_) graph_.edges[edge].source += first_constant;
    return std::move(graph_);
  }

 private:
  struct Ends {
    int32_t entry = 0;
    llvm::SmallVector<int32_t, 2> exits;
  };
  struct PendingEdge {
    const llvm::Value* from;
    int32_t to;
    int32_t position;
  };

  int32_t AddNode(ProgramGraph::Node node) {
    graph_.nodes.push_back(node);
    return static_cast<int32_t>(graph_.nodes.size() - 1);
  }
  void AddEdge(ProgramGraph::Flow flow, int32_t source, int32_t target, int32_t position = 0) {
    graph_.edges.push_back({flow, source, target, position});
  }

  void AddCall(int32_t caller, const llvm::Function& callee) {
    const Ends& ends = ends_[&callee];
    AddEdge(kCall, caller, ends.entry);
    for (const int32_t exit : ends.exits) AddEdge(kCall, exit, caller);
  }

  void AddOperand(const llvm::Value& operand, int32_t user, int32_t position) {
    if (llvm::isa<llvm::Instruction>(operand)) {
      const int32_t variable = AddNode({kVariable, &operand, function_, block_});
      AddEdge(kData, variable, user, position);
      pending_.push_back({&operand, variable, 0});
    } else if (llvm::isa<llvm::Argument>(operand)) {
      pending_.push_back({&operand, user, position});
    } else if (llvm::isa<llvm::Constant>(operand) && !llvm::isa<llvm::Function>(operand)) {
      constant_edges_.push_back(graph_.edges.size());
      const auto next = static_cast<int32_t>(constants_.size());
      AddEdge(kData, constants_.try_emplace(&operand, next).first->second, user, position);
    }
  }

  void AddBlock(const llvm::BasicBlock& block) {
    int32_t previous = -1;
    for (const llvm::Instruction& instruction : block) {
      const int32_t node = ids_[&instruction] =
          AddNode({kInstruction, &instruction, function_, block_});
      if (previous >= 0) AddEdge(kControl, previous, node);
      previous = node;
      ForEachOperand(instruction, [&](const llvm::Value& operand, unsigned position) {
        AddOperand(operand, node, static_cast<int32_t>(position));
      });
      const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
      if (call != nullptr && call->getCalledFunction() != nullptr) {
        calls_.emplace_back(node, call->getCalledFunction());
      }
    }
    ++block_;
  }

  void AddFunction(const llvm::Function& function) {
    Ends& ends = ends_[&function];
    ends.entry = static_cast<int32_t>(graph_.nodes.size());
    if (function.isDeclaration()) {
      ends.exits = {AddNode({kInstruction, &function, function_, 0})};
      return;
    }
    ids_.clear();
    pending_.clear();
    for (const llvm::BasicBlock& block : function) AddBlock(block);
    for (const llvm::Argument& argument : function.args()) {
      if (!argument.use_empty())
        ids_[&argument] = AddNode({kVariable, &argument, function_, block_});
    }
    for (const PendingEdge& edge : pending_)
      AddEdge(kData, ids_[edge.from], edge.to, edge.position);
    for (const llvm::BasicBlock* reachable : llvm::depth_first(&function)) {
      const int32_t last = ids_[reachable->getTerminator()];
      if (llvm::succ_empty(reachable)) ends.exits.push_back(last);
      for (const llvm::BasicBlock* next : llvm::successors(reachable)) {
        AddEdge(kControl, last, ids_[&next->front()]);
      }
    }
  }

  ProgramGraph graph_;
  int32_t function_ = 0;
  int32_t block_ = 0;
  llvm::DenseMap<const llvm::Function*, Ends> ends_;
  std::vector<std::pair<int32_t, const llvm::Function*>> calls_;
  llvm::MapVector<const llvm::Value*, int32_t> constants_;
  std::vector<size_t> constant_edges_;
  // Of the current function.
  llvm::DenseMap<const llvm::Value*, int32_t> ids_;
  std::vector<PendingEdge> pending_;
};

}  // namespace

ProgramGraph ProgramGraph::Of(const llvm::Module& module) {
  return ProgramlBuilder().Build(module);
}

std::string TextOf(const ProgramGraph::Node& node) {
  if (node.value == nullptr) return "[external]";
  if (node.type == ProgramGraph::NodeType::kInstruction) {
    const auto* instruction = llvm::dyn_cast<llvm::Instruction>(node.value);
    return instruction != nullptr ? instruction->getOpcodeName() : "; undefined function";
  }
  if (node.value->getType()->isStructTy()) return "struct";
  std::string text;
  llvm::raw_string_ostream(text) << *node.value->getType();
  return text;
}

}  // namespace optgym
