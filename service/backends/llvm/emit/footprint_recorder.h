#ifndef OPTGYM_SERVICE_BACKENDS_LLVM_EMIT_FOOTPRINT_RECORDER_H_
#define OPTGYM_SERVICE_BACKENDS_LLVM_EMIT_FOOTPRINT_RECORDER_H_

#include <string>
#include <vector>

#include "llvm/ADT/StringSet.h"
#include "llvm/CodeGen/AsmPrinter.h"
#include "llvm/MC/MCObjectStreamer.h"
#include "llvm/MC/MCSectionELF.h"
#include "service/backends/llvm/emit/footprint.h"
#include "service/backends/llvm/emit/object_parts.h"

namespace optgym {

// What is known of a function's Footprint once it has been printed. The rest is in the object file.
struct Recording {
  // Fills in the rest.
  void Complete(const ObjectParts& object);

  Footprint footprint;
  // Whether the footprint is all that the function adds, wherever the function stands.
  bool repeatable = true;
  std::string symbol;
  std::string code_section;
  std::vector<std::string> own_sections;
  size_t frames = 0;
};

// Watches what each function adds to an ELF object file, and can add the same for a function that
// is not compiled. The assembler then lays out the shared sections as if it had been. It borrows
// the printer. For one thread.
class FootprintRecorder {
 public:
  FootprintRecorder(llvm::AsmPrinter& printer, const llvm::Module& module);

  // All that has been added since the last call of either method is `function`'s.
  Recording Record(const llvm::MachineFunction& function);
  // Adds zeros in place of the footprint's pieces, and defines the function's symbols.
  void Repeat(const llvm::Function& function, const Footprint& footprint);

  // Whether the code of functions that share a section has the same size wherever it lies.
  bool code_is_movable() const { return code_is_movable_; }

 private:
  // How far a shared section had been written.
  struct Mark {
    const llvm::MCSectionELF* section;
    const llvm::MCFragment* fragment;
    size_t bytes;
  };

  bool IsOwn(const llvm::MCSectionELF& section, llvm::StringRef symbol) const;
  // Takes note of new sections, and gives the names of those that are `symbol`'s own.
  std::vector<std::string> FindNewSections(llvm::StringRef symbol);
  void MarkEnds();

  llvm::AsmPrinter& printer_;
  llvm::MCObjectStreamer& streamer_;
  const llvm::Module& module_;
  llvm::StringSet<> named_sections_;  // Those that the program asks for.
  bool code_is_movable_;
  std::vector<Mark> marks_;
  ptrdiff_t sections_seen_ = 0;
  size_t frames_seen_ = 0;
};

}  // namespace optgym

#endif  // OPTGYM_SERVICE_BACKENDS_LLVM_EMIT_FOOTPRINT_RECORDER_H_
