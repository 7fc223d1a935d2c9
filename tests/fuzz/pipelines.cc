// libFuzzer on the reader of pipeline text.

#include <cstdlib>

#include "service/backends/llvm/passes/pipeline.h"

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  for (const std::string& text : optgym::SplitActionList({data, size})) {
    const optgym::Result<optgym::Pipeline> read = optgym::ReadPipeline(text);
    if (!read.ok()) continue;
    // Searches and saved policies give an action's recipe back as a pipeline.
    if (!optgym::ReadPipeline(read->text).ok()) std::abort();
  }
  return 0;
}
