#ifndef OPTGYM_DATASETS_FRONTEND_H_
#define OPTGYM_DATASETS_FRONTEND_H_

#include <chrono>
#include <memory>
#include <stop_token>
#include <string>

#include "datasets/benchmark.h"
#include "datasets/file_cache.h"
#include "service/env/compilation_session.h"
#include "service/runner/sandbox.h"

namespace optgym {

// Turns benchmarks into IR files, with clang in the sandbox, and keeps the results on disk.
// Thread-safe; its methods block.
class Frontend {
 public:
  struct Settings {
    std::string level;
    std::string target;  // Empty for the one that the flags name, or else this machine's.
    bool line_tables = false;
  };
  struct Bounds {
    std::chrono::milliseconds timeout;
    int64_t memory_bytes;
    int64_t cache_bytes = 0;
  };

  Frontend(const Sandbox& sandbox, const ScratchSpace& scratch, fs::path cache, Bounds bounds)
      : sandbox_(sandbox),
        scratch_(scratch),
        cache_(std::move(cache), bounds.cache_bytes),
        bounds_(bounds) {}

  // The files last as long as the Program and the benchmark do.
  Result<std::shared_ptr<const Program>> Prepare(const Benchmark& benchmark,
                                                 const Settings& settings,
                                                 const std::stop_token& stop) const;

 private:
  // Both make the file `made`.
  Status Compile(const Benchmark& benchmark, const SourceFile& source, const Settings& settings,
                 const fs::path& made, const std::stop_token& stop) const;
  Status Generate(const Benchmark& benchmark, const fs::path& made,
                  const std::stop_token& stop) const;

  const Sandbox& sandbox_;
  const ScratchSpace& scratch_;
  const FileCache cache_;
  const Bounds bounds_;
};

}  // namespace optgym

#endif  // OPTGYM_DATASETS_FRONTEND_H_
