#include "service/backends/llvm/emit/object_parts.h"

#include "llvm/ADT/DenseSet.h"
#include "llvm/DebugInfo/DWARF/DWARFDataExtractor.h"
#include "llvm/DebugInfo/DWARF/DWARFDebugFrame.h"
#include "llvm/Object/ELFObjectFile.h"
#include "llvm/Object/Wasm.h"
#include "service/base/hash.h"

namespace optgym {
namespace {

constexpr uint64_t kLengthField = 4;
constexpr uint64_t kCodeField = 8;  // Where an entry of .eh_frame says which code it is for.

Error Unreadable(llvm::Error error) {
  return {Code::kInternal, "CODEGEN_FAILED",
          "the object file can't be read: " + llvm::toString(std::move(error))};
}

ObjectParts::Place PlaceOfSymbol(const llvm::object::SymbolRef& symbol) {
  const auto section = llvm::cantFail(symbol.getSection());
  if (section == symbol.getObject()->section_end()) return {};
  return {section->getIndex(), llvm::cantFail(symbol.getValue())};
}

// Each entry is padded to four bytes, and the last to a word. This leaves the latter out.
int64_t BytesOfEntry(const llvm::dwarf::FrameEntry& entry) {
  uint64_t padding = 0;
  for (const auto& instruction : entry.cfis())
    padding = instruction.Opcode == llvm::dwarf::DW_CFA_nop ? padding + 1 : 0;
  return static_cast<int64_t>(llvm::alignTo(kLengthField + entry.getLength() - padding, 4));
}

Status ReadFrames(const llvm::object::ObjectFile& file, const llvm::object::SectionRef& section,
                  ObjectParts& parts) {
  std::map<uint64_t, llvm::object::RelocationRef> relocations;
  for (const llvm::object::SectionRef& each : file.sections()) {
    if (const auto target = llvm::cantFail(each.getRelocatedSection());
        target == file.section_end() || *target != section)
      continue;
    for (const auto& relocation : each.relocations())
      relocations.emplace(relocation.getOffset(), relocation);
  }
  const llvm::StringRef bytes = llvm::cantFail(section.getContents());
  llvm::DWARFDebugFrame table(file.getArch(), /*IsEH=*/true);
  if (llvm::Error error = table.parse({bytes, file.isLittleEndian(), file.getBytesInAddress()}))
    return Unreadable(std::move(error));
  for (const llvm::dwarf::FrameEntry& entry : table) {
    const auto* described = llvm::dyn_cast<llvm::dwarf::FDE>(&entry);
    const auto code = relocations.find(entry.getOffset() + kCodeField);
    if (described == nullptr || code == relocations.end()) continue;
    const llvm::dwarf::CIE& header = *described->getLinkedCIE();
    Frame frame{.bytes = BytesOfEntry(entry), .header_bytes = BytesOfEntry(header)};
    const auto personality = relocations.lower_bound(header.getOffset());
    if (personality->first < header.getOffset() + frame.header_bytes) {
      const llvm::StringRef name = llvm::cantFail(personality->second.getSymbol()->getName());
      frame.personality_id = HashOf(name);
      if (name.starts_with("DW.ref.")) frame.personality_bytes = parts.symbols.lookup(name).bytes;
    }
    frame.header_id =
        HashOf(bytes.substr(header.getOffset(), frame.header_bytes), frame.personality_id);
    ObjectParts::Place place = PlaceOfSymbol(*code->second.getSymbol());
    place.second +=
        llvm::expectedToOptional(llvm::object::ELFRelocationRef(code->second).getAddend())
            .value_or(0);
    parts.frames.emplace(place, frame);
  }
  parts.frame_section_bytes = std::ssize(bytes);
  return {};
}

}  // namespace

Result<ObjectParts> ObjectParts::Of(const std::string& object) {
  auto opened = llvm::object::ObjectFile::createObjectFile({object, "object"});
  if (!opened) return Unreadable(opened.takeError());
  const llvm::object::ObjectFile& file = **opened;
  ObjectParts parts{.word_bytes = file.getBytesInAddress()};
  OPTGYM_ASSIGN(parts.sizes, MeasureObject(object));
  if (const auto* wasm = llvm::dyn_cast<llvm::object::WasmObjectFile>(&file)) {
    for (const llvm::object::SymbolRef& symbol : wasm->symbols()) {
      const llvm::object::WasmSymbol& known = wasm->getWasmSymbol(symbol);
      if (known.isTypeFunction() && known.isDefined())
        parts.symbols[known.Info.Name].bytes = wasm->getSymbolSize(symbol);
    }
  }
  if (!file.isELF()) return parts;
  for (const llvm::object::ELFSymbolRef symbol : file.symbols()) {
    if (symbol.getSize() == 0) continue;
    parts.symbols[llvm::cantFail(symbol.getName())] = {PlaceOfSymbol(symbol),
                                                       static_cast<int64_t>(symbol.getSize())};
  }
  for (const llvm::object::SectionRef& section : file.sections()) {
    const llvm::StringRef name = llvm::cantFail(section.getName());
    Section& known = parts.sections.try_emplace(name, Section{section.getIndex()}).first->second;
    if (section.isBerkeleyText()) known.sizes.text += static_cast<int64_t>(section.getSize());
    if (section.isBerkeleyData()) known.sizes.data += static_cast<int64_t>(section.getSize());
    // Assembly code may have put anything there, and the table is then of no use.
    if (name == ".eh_frame") std::ignore = ReadFrames(file, section, parts);
  }
  return parts;
}

ObjectSizes ObjectParts::With(const std::vector<Frame>& more) const {
  if (more.empty()) return sizes;
  ObjectSizes total = sizes;
  int64_t table = 0;
  llvm::DenseSet<uint64_t> counted;
  const auto add = [&](const Frame& frame, bool is_new) {
    table += frame.bytes + (counted.insert(frame.header_id).second ? frame.header_bytes : 0);
    if (counted.insert(frame.personality_id).second && is_new)
      total.data += frame.personality_bytes;
  };
  for (const auto& [place, frame] : frames) add(frame, /*is_new=*/false);
  for (const Frame& frame : more) add(frame, /*is_new=*/true);
  total.text += static_cast<int64_t>(llvm::alignTo(table, word_bytes)) - frame_section_bytes;
  return total;
}

}  // namespace optgym
