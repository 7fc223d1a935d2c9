#include "service/backends/llvm/codegen/mca.h"

#include <set>

#include "llvm/MC/MCAsmInfo.h"
#include "llvm/MC/MCContext.h"
#include "llvm/MC/MCDisassembler/MCDisassembler.h"
#include "llvm/MC/MCTargetOptions.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/MCA/Context.h"
#include "llvm/MCA/InstrBuilder.h"
#include "llvm/Object/ELFObjectFile.h"

namespace optgym {
namespace {

namespace mca = llvm::mca;

constexpr unsigned kCallCycles = 100;  // As llvm-mca has it.

Error Failed(llvm::Error error) {
  return {Code::kFailedPrecondition, "CODEGEN_FAILED",
          "llvm-mca: " + llvm::toString(std::move(error))};
}

// Disassembles machine code, and runs it through llvm-mca's model of one CPU.
class Simulator {
 public:
  Simulator(const llvm::Target& target, const llvm::Triple& triple)
      : registers_(target.createMCRegInfo(triple)),
        syntax_(target.createMCAsmInfo(*registers_, triple, {})),
        cpu_(target.createMCSubtargetInfo(triple, triple.isX86() ? "skylake" : "cortex-a72", "")),
        opcodes_(target.createMCInstrInfo()),
        analysis_(target.createMCInstrAnalysis(opcodes_.get())),
        context_(triple, syntax_.get(), registers_.get(), cpu_.get()),
        decoder_(target.createMCDisassembler(*cpu_, context_)),
        touch_up_(target.createInstrPostProcess(*cpu_, *opcodes_)) {}

  Result<int64_t> Cycles(llvm::ArrayRef<uint8_t> code) const {
    const mca::InstrumentManager instruments(*cpu_, *opcodes_);
    mca::InstrBuilder builder(*cpu_, *opcodes_, *registers_, analysis_.get(), instruments,
                              kCallCycles);
    std::vector<std::unique_ptr<mca::Instruction>> instructions;
    for (uint64_t size = 0; !code.empty();
         code = code.drop_front(std::clamp<size_t>(size, 1, code.size()))) {
      llvm::MCInst decoded;
      const auto status = decoder_->getInstruction(decoded, size, code, 0, llvm::nulls());
      if (status == llvm::MCDisassembler::Fail || IsPadding(decoded)) continue;
      auto instruction = builder.createInstruction(decoded, {});
      if (!instruction) {
        llvm::consumeError(instruction.takeError());  // One that the CPU's model lacks.
        continue;
      }
      if (touch_up_) touch_up_->postProcessInstruction(**instruction, decoded);
      instructions.push_back(std::move(*instruction));
    }
    if (instructions.empty()) return int64_t{0};
    mca::CircularSourceMgr source(instructions, kMcaIterations);
    mca::CustomBehaviour behaviour(*cpu_, source, *opcodes_);
    mca::Context hardware(*registers_, *cpu_);
    const mca::PipelineOptions options(0, 0, 0, 0, 0, 0, /*NoAlias=*/true);
    llvm::Expected<unsigned> cycles =
        hardware.createDefaultPipeline(options, source, behaviour)->run();
    if (!cycles) return Failed(cycles.takeError());
    return int64_t{*cycles};
  }

 private:
  bool IsPadding(const llvm::MCInst& decoded) const {
    const llvm::StringRef name = opcodes_->getName(decoded.getOpcode());
    return name.starts_with("NOOP") || name == "NOP";
  }

  std::unique_ptr<llvm::MCRegisterInfo> registers_;
  std::unique_ptr<llvm::MCAsmInfo> syntax_;
  std::unique_ptr<llvm::MCSubtargetInfo> cpu_;
  std::unique_ptr<llvm::MCInstrInfo> opcodes_;
  std::unique_ptr<llvm::MCInstrAnalysis> analysis_;
  llvm::MCContext context_;
  std::unique_ptr<llvm::MCDisassembler> decoder_;
  std::unique_ptr<mca::InstrPostProcess> touch_up_;
};

}  // namespace

Result<int64_t> McaCycles(const std::string& object) {
  auto file = llvm::object::ObjectFile::createELFObjectFile({object, "object"});
  if (!file) return Failed(file.takeError());
  const llvm::Triple triple = (*file)->makeTriple();
  std::string ignored;
  const Simulator simulator(*llvm::TargetRegistry::lookupTarget(triple, ignored), triple);
  std::set<const char*> seen;  // Aliases share their code.
  int64_t total = 0;
  for (const llvm::object::ELFSymbolRef symbol : (*file)->symbols()) {
    if (symbol.getELFType() != llvm::ELF::STT_FUNC || symbol.getSize() == 0) continue;
    const auto section = llvm::cantFail(symbol.getSection());
    if (section == (*file)->section_end()) continue;
    const llvm::StringRef code = llvm::cantFail(section->getContents())
                                     .substr(llvm::cantFail(symbol.getValue()), symbol.getSize());
    if (!seen.insert(code.data()).second) continue;
    OPTGYM_ASSIGN(const int64_t cycles, simulator.Cycles(llvm::arrayRefFromStringRef(code)));
    total += cycles;
  }
  return total;
}

}  // namespace optgym
