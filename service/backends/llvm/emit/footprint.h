#ifndef OPTGYM_SERVICE_BACKENDS_LLVM_EMIT_FOOTPRINT_H_
#define OPTGYM_SERVICE_BACKENDS_LLVM_EMIT_FOOTPRINT_H_

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "service/env/wire.h"

namespace optgym {

// Bytes that a function adds to a section which others share, after it has aligned that.
struct Piece {
  std::string section;
  uint32_t type = 0;  // These three are ELF's.
  uint32_t flags = 0;
  uint32_t entry_size = 0;
  uint64_t alignment = 1;
  int64_t bytes = 0;
};

// A function's part of .eh_frame. An id is a hash of what several functions may share.
struct Frame {
  int64_t bytes = 0;
  uint64_t header_id = 0;  // Of the common information entry, or CIE.
  int64_t header_bytes = 0;
  uint64_t personality_id = 0;  // Of the word of data that points to the personality routine.
  int64_t personality_bytes = 0;
};

// All that compiling one function adds to an object file's text and data.
struct Footprint {
  // All that is this function's alone.
  int64_t total() const {
    int64_t bytes = own_text + own_data + (frame ? frame->bytes : 0);
    for (const Piece& piece : pieces) bytes += piece.bytes;
    return bytes;
  }

  int64_t code = 0;  // The size of its symbol.
  // Of the sections that have nothing else, in the columns of llvm-size.
  int64_t own_text = 0;
  int64_t own_data = 0;
  std::vector<Piece> pieces;
  bool code_is_piece = false;  // Its code is the last of them.
  std::optional<Frame> frame;
  std::vector<std::string> caught_types;  // Each may need a word of data, which others share.
};

OPTGYM_WIRE_FIELDS(Piece, section, type, flags, entry_size, alignment, bytes);
OPTGYM_WIRE_FIELDS(Frame, bytes, header_id, header_bytes, personality_id, personality_bytes);
OPTGYM_WIRE_FIELDS(Footprint, code, own_text, own_data, pieces, code_is_piece, frame, caught_types);

}  // namespace optgym

#endif  // OPTGYM_SERVICE_BACKENDS_LLVM_EMIT_FOOTPRINT_H_
