#include "service/backends/llvm/observations/counts.h"

#include <algorithm>
#include <functional>

#include "llvm/IR/CFG.h"
#include "llvm/IR/Constants.h"
#include "service/backends/llvm/observations/operands.h"

namespace optgym {
namespace {

using llvm::dyn_cast;
using llvm::Instruction;
using llvm::isa;

// clang-format off
// InstCount is three totals, and then these.
#define OPTGYM_OPCODES(X)                                                                         \
  X(Ret) X(Br) X(Switch) X(IndirectBr) X(Invoke) X(Resume) X(Unreachable) X(CleanupRet)           \
  X(CatchRet) X(CatchSwitch) X(CallBr) X(FNeg) X(Add) X(FAdd) X(Sub) X(FSub) X(Mul) X(FMul)       \
  X(UDiv) X(SDiv) X(FDiv) X(URem) X(SRem) X(FRem) X(Shl) X(LShr) X(AShr) X(And) X(Or) X(Xor)      \
  X(Alloca) X(Load) X(Store) X(GetElementPtr) X(Fence) X(AtomicCmpXchg) X(AtomicRMW) X(Trunc)     \
  X(ZExt) X(SExt) X(FPToUI) X(FPToSI) X(UIToFP) X(SIToFP) X(FPTrunc) X(FPExt) X(PtrToInt)         \
  X(IntToPtr) X(BitCast) X(AddrSpaceCast) X(CleanupPad) X(CatchPad) X(ICmp) X(FCmp) X(PHI)        \
  X(Call) X(Select) X(UserOp1) X(UserOp2) X(VAArg) X(ExtractElement) X(InsertElement)             \
  X(ShuffleVector) X(ExtractValue) X(InsertValue) X(LandingPad) X(Freeze)

// Autophase. An OPCODE entry counts that opcode.
#define OPTGYM_AUTOPHASE(X, OPCODE)                                                               \
  X(BBNumArgsHi) X(BBNumArgsLo) X(onePred) X(onePredOneSuc) X(onePredTwoSuc) X(oneSuccessor)      \
  X(twoPred) X(twoPredOneSuc) X(twoEach) X(twoSuccessor) X(morePreds) X(BB03Phi) X(BBHiPhi)       \
  X(BBNoPhi) X(BeginPhi) X(BranchCount) X(returnInt) X(CriticalCount) X(NumEdges) X(const32Bit)   \
  X(const64Bit) X(numConstZeroes) X(numConstOnes) X(UncondBranches) X(binaryConstArg)             \
  OPCODE(AShr) OPCODE(Add) OPCODE(Alloca) OPCODE(And) X(BlockMid) X(BlockLow) OPCODE(BitCast)     \
  OPCODE(Br) OPCODE(Call) OPCODE(GetElementPtr) OPCODE(ICmp) OPCODE(LShr) OPCODE(Load)            \
  OPCODE(Mul) OPCODE(Or) OPCODE(PHI) OPCODE(Ret) OPCODE(SExt) OPCODE(Select) OPCODE(Shl)          \
  OPCODE(Store) OPCODE(Sub) OPCODE(Trunc) OPCODE(Xor) OPCODE(ZExt) X(TotalBlocks) X(TotalInsts)   \
  X(TotalMemInst) X(TotalFuncs) X(ArgsPhi) X(testUnary)
// clang-format on

#define OPTGYM_ENTRY(name) name,
#define OPTGYM_OPCODE_ENTRY(name) Num##name##Inst,
#define OPTGYM_OPCODE_COUNT(name) opcodes[Instruction::name],
#define OPTGYM_COPY_OPCODE(name) features[Num##name##Inst] = opcodes[Instruction::name];
#define OPTGYM_SKIP(name)
#define OPTGYM_LABEL(name) #name,
#define OPTGYM_OPCODE_LABEL(name) "Num" #name "Inst",
#define OPTGYM_COUNT_LABEL(name) #name "Count",

enum Feature : uint8_t { OPTGYM_AUTOPHASE(OPTGYM_ENTRY, OPTGYM_OPCODE_ENTRY) };
using Features = decltype(Counts::autophase);
using Opcodes = std::array<int32_t, Instruction::OtherOpsEnd>;

void CountInstruction(const Instruction& instruction, Features& features) {
  bool has_constant = false;
  ForEachOperand(instruction, [&](const llvm::Value& operand, unsigned /*position*/) {
    has_constant |= isa<llvm::Constant>(operand);
    const auto* integer = dyn_cast<llvm::ConstantInt>(&operand);
    if (integer == nullptr || !integer->getType()->isIntegerTy()) return;
    features[const32Bit] += integer->getBitWidth() == 32;
    features[const64Bit] += integer->getBitWidth() == 64;
    features[numConstZeroes] += integer->isZero();
    features[numConstOnes] += integer->isOne();
  });
  features[binaryConstArg] += has_constant && instruction.isBinaryOp();
  features[testUnary] +=
      isa<llvm::UnaryInstruction>(instruction) && !isa<llvm::FreezeInst>(instruction);
  if (const auto* call = dyn_cast<llvm::CallInst>(&instruction)) {
    features[returnInt] += call->getCalledFunction() != nullptr && call->getType()->isIntegerTy();
  } else if (const auto* branch = dyn_cast<llvm::BranchInst>(&instruction)) {
    features[UncondBranches] += branch->isUnconditional();
  }
}

void CountEdges(const llvm::BasicBlock& block, Features& features) {
  const auto in = static_cast<int32_t>(llvm::pred_size(&block));
  const auto out = static_cast<int32_t>(llvm::succ_size(&block));
  features[onePred] += in == 1;
  features[onePredOneSuc] += in == 1 && out == 1;
  features[onePredTwoSuc] += in == 1 && out == 2;
  features[twoPred] += in == 2;
  features[twoPredOneSuc] += in == 2 && out == 1;
  features[twoEach] += in == 2 && out == 2;
  features[morePreds] += in > 2;
  features[oneSuccessor] += out == 1;
  features[twoSuccessor] += out == 2;
  features[NumEdges] += out;
  if (out < 2) return;
  for (const llvm::BasicBlock* successor : llvm::successors(&block)) {
    features[CriticalCount] += successor->hasNPredecessorsOrMore(2);
  }
}

void CountBlock(const llvm::BasicBlock& block, Features& features, Opcodes& opcodes) {
  int32_t size = 0;
  int32_t phis = 0;
  int32_t incoming = 0;
  for (const Instruction& instruction : block) {
    ++size;
    ++opcodes[instruction.getOpcode()];
    CountInstruction(instruction, features);
    if (const auto* phi = dyn_cast<llvm::PHINode>(&instruction)) {
      ++phis;
      incoming += static_cast<int32_t>(phi->getNumIncomingValues());
    }
  }
  CountEdges(block, features);
  features[BBNumArgsHi] += incoming > 5;
  features[BBNumArgsLo] += incoming >= 1 && incoming <= 5;
  features[ArgsPhi] += incoming;
  features[BB03Phi] += phis >= 1 && phis <= 3;
  features[BBHiPhi] += phis > 3;
  features[BBNoPhi] += phis == 0;
  features[BeginPhi] += phis > 0;
  features[BlockLow] += size < 15;
  features[BlockMid] += size >= 15 && size <= 500;
  features[TotalBlocks] += 1;
  features[TotalInsts] += size;
}

}  // namespace

Counts& Counts::operator+=(const Counts& other) {
  std::ranges::transform(inst_count, other.inst_count, inst_count.begin(), std::plus());
  std::ranges::transform(autophase, other.autophase, autophase.begin(), std::plus());
  return *this;
}

Counts CountFunction(const llvm::Function& function) {
  Features features{};
  Opcodes opcodes{};
  for (const llvm::BasicBlock& block : function) CountBlock(block, features, opcodes);
  OPTGYM_AUTOPHASE(OPTGYM_SKIP, OPTGYM_COPY_OPCODE)
  features[TotalFuncs] = 1;
  features[BranchCount] = opcodes[Instruction::Br];
  features[TotalMemInst] = opcodes[Instruction::GetElementPtr] + opcodes[Instruction::Load] +
                           opcodes[Instruction::Store] + opcodes[Instruction::Alloca] +
                           opcodes[Instruction::Call] + opcodes[Instruction::Invoke];
  return {{features[TotalInsts], features[TotalBlocks], 1, OPTGYM_OPCODES(OPTGYM_OPCODE_COUNT)},
          features};
}

Counts CountDeclaration() {
  Counts counts{.inst_count = {0, 0, 1}};
  counts.autophase[TotalFuncs] = 1;
  return counts;
}

// NOLINTBEGIN(bugprone-suspicious-missing-comma): the macros join a label from parts.
std::vector<std::string> InstCountLabels() {
  return {"TotalInstsCount", "TotalBlocksCount", "TotalFuncsCount",
          OPTGYM_OPCODES(OPTGYM_COUNT_LABEL)};
}

std::vector<std::string> AutophaseLabels() {
  return {OPTGYM_AUTOPHASE(OPTGYM_LABEL, OPTGYM_OPCODE_LABEL)};
}
// NOLINTEND(bugprone-suspicious-missing-comma)

}  // namespace optgym
