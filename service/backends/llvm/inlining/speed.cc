#include "service/backends/llvm/inlining/speed.h"

#include <cmath>
#include <numeric>

#include "llvm/ADT/SCCIterator.h"
#include "llvm/Analysis/CallGraph.h"
#include "llvm/IR/IntrinsicInst.h"
#include "service/backends/llvm/inlining/call_counts.h"
#include "service/backends/llvm/ir/frequencies.h"
#include "service/base/names.h"
#include "service/env/models.h"

namespace optgym {
namespace {

// Those from kExecuted on are weighted by their blocks' frequencies.
enum Feature : uint8_t {
  kCalledTimes,
  kInstructions,
  kBlocks,
  kArguments,
  kUsers,
  kIsLocal,
  kAllocas,
  kLoops,
  kLoopDepth,
  kHottestBlock,
  kExecuted,
  kLoads,
  kStores,
  kLocalCalls,
  kOtherCalls,
  kBranches,
  kPhis,
  kSelects,
  kIntegerOps,
  kFloatOps,
  kDivisions,
  kVectorOps,
  kFeatureCount,
};
constexpr std::array<const char*, kFeatureCount> kLabels = {
    "called_times", "instructions", "blocks",      "arguments",     "users",    "is_local",
    "allocas",      "loops",        "loop_depth",  "hottest_block", "executed", "loads",
    "stores",       "local_calls",  "other_calls", "branches",      "phis",     "selects",
    "integer_ops",  "float_ops",    "divisions",   "vector_ops"};
constexpr double kMostCalls = 1e18;

struct Row {
  std::array<double, kFeatureCount> values{};
  std::vector<std::pair<const llvm::Function*, double>> calls;  // For each call of its own.
};

std::optional<Feature> KindOf(const llvm::Instruction& instruction) {
  if (llvm::isa<llvm::LoadInst>(instruction)) return kLoads;
  if (llvm::isa<llvm::StoreInst>(instruction)) return kStores;
  if (llvm::isa<llvm::PHINode>(instruction)) return kPhis;
  if (llvm::isa<llvm::SelectInst>(instruction)) return kSelects;
  if (DefinedCallee(instruction) != nullptr) return kLocalCalls;
  if (llvm::isa<llvm::CallBase>(instruction) && (!llvm::isa<llvm::IntrinsicInst>(instruction) ||
                                                 llvm::isa<llvm::MemIntrinsic>(instruction))) {
    return kOtherCalls;
  }
  if (instruction.isTerminator() && instruction.getNumSuccessors() > 1) return kBranches;
  if (instruction.isIntDivRem() || instruction.getOpcode() == llvm::Instruction::FDiv)
    return kDivisions;
  if (!instruction.isBinaryOp()) return std::nullopt;
  return instruction.getType()->isFPOrFPVectorTy() ? kFloatOps : kIntegerOps;
}

Row RowOf(llvm::Function& function) {
  const Frequencies frequencies(function);
  Row row;
  auto& values = row.values;
  values[kCalledTimes] = !function.isDiscardableIfUnused() || function.hasAddressTaken();
  values[kArguments] = static_cast<double>(function.arg_size());
  values[kUsers] = function.getNumUses();
  values[kIsLocal] = function.hasLocalLinkage();
  for (const llvm::BasicBlock& block : function) {
    const double frequency = frequencies.Of(block);
    ++values[kBlocks];
    values[kLoops] += frequencies.loops.isLoopHeader(&block);
    values[kLoopDepth] =
        std::max<double>(values[kLoopDepth], frequencies.loops.getLoopDepth(&block));
    values[kHottestBlock] = std::max(values[kHottestBlock], frequency);
    for (const llvm::Instruction& instruction : block) {
      if (instruction.isLifetimeStartOrEnd()) continue;
      ++values[kInstructions];
      values[kAllocas] += llvm::isa<llvm::AllocaInst>(instruction);
      values[kExecuted] += frequency;
      if (instruction.getType()->isVectorTy()) values[kVectorOps] += frequency;
      if (const std::optional<Feature> kind = KindOf(instruction)) values[*kind] += frequency;
      if (const llvm::Function* callee = DefinedCallee(instruction)) {
        row.calls.emplace_back(callee, frequency);
      }
    }
  }
  return row;
}

// Callers before their callees, but for recursion.
std::vector<const llvm::Function*> TopDown(llvm::Module& module) {
  llvm::CallGraph graph(module);
  std::vector<const llvm::Function*> order;
  for (auto cycle = llvm::scc_begin(&graph); !cycle.isAtEnd(); ++cycle) {
    for (const llvm::CallGraphNode* node : *cycle) {
      const llvm::Function* function = node->getFunction();
      if (function != nullptr && !function->isDeclaration()) order.push_back(function);
    }
  }
  std::ranges::reverse(order);
  return order;
}

}  // namespace

Floats SpeedFeatures(llvm::Module& module) {
  llvm::MapVector<const llvm::Function*, Row> rows;
  for (llvm::Function& function : module) {
    if (!function.isDeclaration()) rows[&function] = RowOf(function);
  }
  for (const llvm::Function* function : TopDown(module)) {
    const double times = rows[function].values[kCalledTimes];
    for (const auto& [callee, frequency] : rows[function].calls) {
      double& called = rows[callee].values[kCalledTimes];
      called = std::min(called + (times * frequency), kMostCalls);
    }
  }
  Floats features{{static_cast<int32_t>(rows.size()), kFeatureCount}};
  for (const auto& [function, row] : rows) llvm::append_range(features.values, row.values);
  return features;
}

std::vector<std::string> SpeedFeatureLabels() { return {kLabels.begin(), kLabels.end()}; }

std::string DefinedFunctions(const llvm::Module& module) {
  std::string lines;
  llvm::raw_string_ostream stream(lines);
  llvm::ListSeparator separator("\n");
  for (const llvm::Function& function : module) {
    if (!function.isDeclaration())
      llvm::printEscapedString(function.getName(), stream << separator);
  }
  return lines;
}

Result<std::unique_ptr<Model>> LoadIr2Perf(const std::string& name) {
  OPTGYM_ASSIGN(const std::string path, FindModel(ModelFolders(), name));
  OPTGYM_ASSIGN(std::unique_ptr<Model> model, Model::Load(path));
  if (model->inputs().size() != 1 || model->inputs()[0].name != kSpeedFeatures ||
      !llvm::is_contained(model->outputs(), "time")) {
    return BadModel("option ir2perf: " + Quote(name) +
                    " must have the one input SpeedFeatures, and the output `time`");
  }
  return model;
}

Result<double> PredictLogTime(const Model& ir2perf, llvm::Module& module) {
  const Floats features = SpeedFeatures(module);
  if (features.values.empty()) return 0.0;
  OPTGYM_ASSIGN(const std::vector<double> times, ir2perf.Run({&features, 1}, "time"));
  const double log_time = std::log(std::accumulate(times.begin(), times.end(), 0.0));
  if (!std::isfinite(log_time)) return BadModel("option ir2perf: its times have no positive sum");
  return log_time;
}

}  // namespace optgym
