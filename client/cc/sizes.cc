#include "client/cc/sizes.h"

#include <limits>
#include <sstream>

#include "service/sandbox/installation.h"
#include "service/sandbox/spawn.h"

namespace optgym {
Result<std::vector<FileSize>> SizesOf(const std::vector<fs::path>& files) {
  std::vector<std::string> words = {Installation::OfThisProgram().Tool("llvm-size")};
  for (const fs::path& file : files)
    words.push_back("." / file);  // So that none looks like a flag.
  OPTGYM_ASSIGN(const std::string text, OutputOf(std::move(words)));
  std::istringstream table(text);
  std::vector<FileSize> sizes(files.size());
  for (FileSize& size : sizes)
    table.ignore(std::numeric_limits<std::streamsize>::max(), '\n') >> size.text >> size.data;
  return sizes;
}

Result<int64_t> SizeOf(const fs::path& file) {
  OPTGYM_ASSIGN(const std::vector<FileSize> sizes, SizesOf({file}));
  return sizes[0].total();
}

}  // namespace optgym
