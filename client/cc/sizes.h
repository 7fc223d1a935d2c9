#ifndef OPTGYM_CLIENT_CC_SIZES_H_
#define OPTGYM_CLIENT_CC_SIZES_H_

#include <cstdint>
#include <vector>

#include "service/base/files/files.h"

namespace optgym {

// llvm-size's columns.
struct FileSize {
  int64_t total() const { return text + data; }

  int64_t text = 0;
  int64_t data = 0;
};

// Of objects or linked binaries, in their order. It runs llvm-size, and blocks.
Result<std::vector<FileSize>> SizesOf(const std::vector<fs::path>& files);
// The total of one.
Result<int64_t> SizeOf(const fs::path& file);

}  // namespace optgym

#endif  // OPTGYM_CLIENT_CC_SIZES_H_
