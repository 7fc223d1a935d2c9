#ifndef OPTGYM_SERVICE_BACKENDS_LLVM_EMIT_OBJECT_PARTS_H_
#define OPTGYM_SERVICE_BACKENDS_LLVM_EMIT_OBJECT_PARTS_H_

#include <map>
#include <string>
#include <vector>

#include "llvm/ADT/StringMap.h"
#include "service/backends/llvm/emit/emit.h"
#include "service/backends/llvm/emit/footprint.h"

namespace optgym {

// The sizes of the parts of an object file. It is a plain value.
struct ObjectParts {
  using Place = std::pair<uint64_t, uint64_t>;  // A section's index, and an offset in it.
  struct Symbol {
    Place place;
    int64_t bytes = 0;
  };
  struct Section {
    uint64_t index = 0;
    ObjectSizes sizes;  // Of all the sections with this name.
  };

  static Result<ObjectParts> Of(const std::string& object);

  // The object's sizes if it had `more` frames as well.
  ObjectSizes With(const std::vector<Frame>& more) const;

  ObjectSizes sizes;
  llvm::StringMap<Section> sections;
  llvm::StringMap<Symbol> symbols;
  std::multimap<Place, Frame> frames;  // By the code that they describe.
  int64_t frame_section_bytes = 0;
  uint64_t word_bytes = 8;
};

}  // namespace optgym

#endif  // OPTGYM_SERVICE_BACKENDS_LLVM_EMIT_OBJECT_PARTS_H_
