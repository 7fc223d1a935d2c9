#include "service/backends/llvm/emit/footprint_recorder.h"

#include <functional>

#include "llvm/BinaryFormat/ELF.h"
#include "llvm/CodeGen/MachineFunction.h"
#include "llvm/MC/MCAssembler.h"
#include "llvm/MC/MCContext.h"
#include "llvm/MC/MCExpr.h"
#include "llvm/Target/TargetLoweringObjectFile.h"

namespace optgym {
namespace {

using llvm::MCFragment;

Piece PieceOf(const llvm::MCSectionELF& section) {
  return {section.getName().str(), section.getType(), section.getFlags(), section.getEntrySize()};
}

// Whether a Piece names it.
bool IsPlain(const llvm::MCSectionELF& section) {
  return section.getGroup() == nullptr && !section.isUnique() &&
         section.getLinkedToSymbol() == nullptr;
}

// Adds the pieces from `fragment` on, less its first `skipped` bytes. False if the size of one is
// not known until the assembler has laid it out.
bool AddPieces(const MCFragment* fragment, size_t skipped, Piece piece,
               std::vector<Piece>& pieces) {
  piece.bytes = -static_cast<int64_t>(skipped);
  const auto close = [&] {
    if (piece.bytes > 0 || piece.alignment > 1) pieces.push_back(piece);
    piece.bytes = 0;
  };
  for (; fragment != nullptr; fragment = fragment->getNext()) {
    piece.bytes += static_cast<int64_t>(fragment->getFixedSize());
    if (const auto* fill = llvm::dyn_cast<llvm::MCFillFragment>(fragment)) {
      int64_t count = 0;
      if (!fill->getNumValues().evaluateAsAbsolute(count)) return false;
      piece.bytes += count * fill->getValueSize();
    } else if (fragment->getKind() == MCFragment::FT_Align) {
      close();
      piece.alignment = fragment->getAlignment().value();
      if (fragment->getAlignMaxBytesToEmit() < piece.alignment) return false;
    } else if (fragment->getKind() != MCFragment::FT_Data) {
      return false;
    }
  }
  close();
  return true;
}

// Whether the code from `fragment` on has nothing whose size depends on its address, such as
// padding.
bool HasOnlyInstructions(const MCFragment* fragment) {
  for (; fragment != nullptr; fragment = fragment->getNext()) {
    if (fragment->getKind() != MCFragment::FT_Data &&
        fragment->getKind() != MCFragment::FT_Relaxable)
      return false;
  }
  return true;
}

// The length of such a jump may depend on how far it goes. Inline assembly may have any.
bool MayJumpToAnother(const llvm::MachineFunction& function) {
  const auto is_near = [&](const llvm::MachineOperand& operand) {
    const llvm::GlobalValue* target =
        operand.isSymbol()
            ? function.getFunction().getParent()->getNamedValue(operand.getSymbolName())
        : operand.isGlobal() ? operand.getGlobal()
                             : nullptr;
    return target != nullptr && !target->isDeclaration();
  };
  return llvm::any_of(function, [&](const llvm::MachineBasicBlock& block) {
    return llvm::any_of(block, std::mem_fn(&llvm::MachineInstr::isInlineAsm)) ||
           llvm::any_of(block.terminators(), [&](const llvm::MachineInstr& instruction) {
             return llvm::any_of(instruction.operands(), is_near);
           });
  });
}

}  // namespace

void Recording::Complete(const ObjectParts& object) {
  for (const std::string& name : own_sections) {
    const ObjectSizes sizes = object.sections.lookup(name).sizes;
    footprint.own_text += sizes.text;
    footprint.own_data += sizes.data;
  }
  // A private function has no symbol.
  const ObjectParts::Section section = object.sections.lookup(code_section);
  ObjectParts::Symbol code{{section.index, 0},
                           llvm::is_contained(own_sections, code_section) ? section.sizes.text : 0};
  if (const auto found = object.symbols.find(symbol); found != object.symbols.end())
    code = found->second;
  footprint.code = code.bytes;
  if (footprint.code_is_piece) footprint.pieces.back().bytes = code.bytes;
  if (object.frames.count(code.place) == 1)
    footprint.frame = object.frames.find(code.place)->second;
  repeatable &= frames == (footprint.frame ? 1 : 0) && (code.bytes > 0 || !footprint.code_is_piece);
}

FootprintRecorder::FootprintRecorder(llvm::AsmPrinter& printer, const llvm::Module& module)
    : printer_(printer),
      streamer_(static_cast<llvm::MCObjectStreamer&>(*printer.OutStreamer)),
      module_(module),
      code_is_movable_(module.getTargetTriple().isX86_64()) {
  named_sections_.insert(".data.rel.ro");
  for (const llvm::GlobalObject& object : module.global_objects()) {
    if (object.hasSection()) named_sections_.insert(object.getSection());
  }
  // x86-64 aligns nothing in or before a function that is optimised for size, unless it is asked
  // to.
  for (const llvm::Function& function : module) {
    if (function.isDeclarationForLinker() || function.hasComdat()) continue;
    code_is_movable_ &= function.hasOptSize() && function.getAlign().valueOrOne() == 1;
  }
  FindNewSections("");
  MarkEnds();
}

bool FootprintRecorder::IsOwn(const llvm::MCSectionELF& section, llvm::StringRef symbol) const {
  llvm::StringRef name = section.getName();
  return !symbol.empty() && (section.getFlags() & llvm::ELF::SHF_MERGE) == 0 &&
         !named_sections_.contains(name) && name.consume_back(symbol) && name.size() > 1 &&
         name.ends_with(".") && name != ".ARM.exidx." && name != ".ARM.extab.";
}

std::vector<std::string> FootprintRecorder::FindNewSections(llvm::StringRef symbol) {
  std::vector<std::string> own;
  const llvm::MCAssembler& assembler = streamer_.getAssembler();
  for (auto each = assembler.begin() + sections_seen_; each != assembler.end();
       ++each, ++sections_seen_) {
    const auto& section = static_cast<const llvm::MCSectionELF&>(*each);
    if ((section.getFlags() & llvm::ELF::SHF_ALLOC) == 0) continue;
    if (!IsOwn(section, symbol)) {
      marks_.push_back({&section, section.curFragList()->Head, 0});
    } else if (!llvm::is_contained(own, section.getName())) {
      own.emplace_back(section.getName());
    }
  }
  return own;
}

void FootprintRecorder::MarkEnds() {
  for (Mark& mark : marks_) {
    mark.fragment = mark.section->curFragList()->Tail;
    mark.bytes = mark.fragment->getFixedSize();
  }
  frames_seen_ = streamer_.getNumFrameInfos();
}

Recording FootprintRecorder::Record(const llvm::MachineFunction& function) {
  const llvm::Function& source = function.getFunction();
  const auto& code = static_cast<const llvm::MCSectionELF&>(*function.getSection());
  Recording recording{.symbol = printer_.getSymbol(&source)->getName().str(),
                      .code_section = code.getName().str()};
  Footprint& footprint = recording.footprint;
  recording.own_sections = FindNewSections(recording.symbol);
  for (const Mark& mark : marks_) {
    if (mark.section == &code) {
      recording.repeatable &= HasOnlyInstructions(mark.fragment);
      continue;
    }
    const size_t before = footprint.pieces.size();
    recording.repeatable &=
        AddPieces(mark.fragment, mark.bytes, PieceOf(*mark.section), footprint.pieces) &&
        (footprint.pieces.size() == before || IsPlain(*mark.section));
  }
  if (!llvm::is_contained(recording.own_sections, recording.code_section)) {
    footprint.pieces.push_back(PieceOf(code));
    footprint.code_is_piece = true;
    recording.repeatable &= code_is_movable_ && IsPlain(code) && !MayJumpToAnother(function) &&
                            !source.hasPrefixData() &&
                            !source.hasMetadata(llvm::LLVMContext::MD_func_sanitize) &&
                            !source.hasMetadata(llvm::LLVMContext::MD_kcfi_type);
  }
  recording.frames = streamer_.getNumFrameInfos() - frames_seen_;
  if (recording.frames > 0 && streamer_.getDwarfFrameInfos().back().Lsda != nullptr) {
    for (const llvm::GlobalValue* type : function.getTypeInfos()) {
      if (type == nullptr) continue;
      footprint.caught_types.emplace_back(type->getName());
      recording.repeatable &= llvm::isa<llvm::GlobalVariable>(type) && type->hasName();
    }
  }
  MarkEnds();
  return recording;
}

void FootprintRecorder::Repeat(const llvm::Function& function, const Footprint& footprint) {
  llvm::MCContext& context = streamer_.getContext();
  const auto define_symbols = [&] {
    // The assembler shortens a jump to a neighbour only if that is local.
    printer_.emitLinkage(&function, printer_.getSymbol(&function));
    streamer_.emitLabel(printer_.getSymbol(&function));
    if (llvm::MCSymbol* local = printer_.getSymbolPreferLocal(function); !local->isDefined())
      streamer_.emitLabel(local);
    for (const llvm::BasicBlock& block : function) {
      if (!block.hasAddressTaken()) continue;
      for (llvm::MCSymbol* label : printer_.getAddrLabelSymbolToEmit(&block))
        streamer_.emitLabel(label);
    }
  };
  for (const Piece& piece : footprint.pieces) {
    streamer_.switchSection(
        context.getELFSection(piece.section, piece.type, piece.flags, piece.entry_size));
    if (piece.alignment > 1) streamer_.emitValueToAlignment(llvm::Align(piece.alignment));
    if (footprint.code_is_piece && &piece == &footprint.pieces.back()) define_symbols();
    streamer_.emitZeros(piece.bytes);
  }
  streamer_.switchSection(context.getELFSection(".optgym.elsewhere", llvm::ELF::SHT_PROGBITS, 0));
  if (!footprint.code_is_piece) define_symbols();
  const llvm::TargetLoweringObjectFile& lowering = printer_.getObjFileLowering();
  for (const std::string& type : footprint.caught_types) {
    lowering.getTTypeGlobalReference(module_.getNamedValue(type), lowering.getTTypeEncoding(),
                                     printer_.TM, printer_.MMI, streamer_);
  }
  FindNewSections("");
  MarkEnds();
}

}  // namespace optgym
