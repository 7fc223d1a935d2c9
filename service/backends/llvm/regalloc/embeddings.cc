#include "service/backends/llvm/regalloc/embeddings.h"

#include <fstream>

#include "llvm/CodeGen/TargetInstrInfo.h"
#include "service/env/models.h"

namespace optgym {
namespace {

constexpr double kOperandWeight = 0.2;

llvm::StringRef TokenOf(const llvm::MachineOperand& operand, const Machine& machine) {
  if (operand.isReg() && operand.getReg().isVirtual()) {
    return machine.target.getRegClassName(machine.registers.getRegClass(operand.getReg()));
  }
  if (operand.isReg()) return operand.getReg().isValid() ? "<physical>" : "<none>";
  if (operand.isImm() || operand.isFPImm()) return "<immediate>";
  if (operand.isMBB()) return "<block>";
  if (operand.isFI()) return "<frame>";
  return operand.isGlobal() || operand.isSymbol() ? "<symbol>" : "<other>";
}

void AddTo(Vocabulary::Vector& sum, const Vocabulary::Vector& part, double weight) {
  for (size_t i = 0; i < sum.size(); ++i) sum[i] += weight * part[i];
}

}  // namespace

std::vector<llvm::StringRef> TokensOf(const llvm::MachineInstr& instruction,
                                      const Machine& machine) {
  std::vector<llvm::StringRef> tokens = {machine.opcodes.getName(instruction.getOpcode())};
  for (const llvm::MachineOperand& operand : instruction.explicit_operands()) {
    tokens.push_back(TokenOf(operand, machine));
  }
  return tokens;
}

Result<Vocabulary> Vocabulary::Load(const std::string& name) {
  OPTGYM_ASSIGN(const std::string path, FindModel(ModelFolders(), name, ".txt"));
  Vocabulary vocabulary;
  std::ifstream file(path);
  for (std::string token; file >> token;) {
    for (double& value : vocabulary.vectors_[token]) file >> value;
  }
  return vocabulary;
}

Vocabulary::Vector Vocabulary::Embed(const llvm::MachineInstr& instruction,
                                     const Machine& machine) const {
  Vector sum{};
  const auto add = [&](llvm::StringRef token, double weight) {
    if (const auto found = vectors_.find(token); found != vectors_.end()) {
      AddTo(sum, found->second, weight);
    }
  };
  add(machine.opcodes.getName(instruction.getOpcode()), 1);
  for (const llvm::MachineOperand& operand : instruction.explicit_operands()) {
    add(TokenOf(operand, machine), kOperandWeight);
  }
  return sum;
}

Vocabulary::Vector Vocabulary::Embed(const std::vector<Use>& uses, const Machine& machine) const {
  Vector mean{};
  for (const Use& use : uses)
    AddTo(mean, Embed(*use.instruction, machine), 1.0 / static_cast<double>(uses.size()));
  return mean;
}

}  // namespace optgym
