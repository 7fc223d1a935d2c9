#ifndef OPTGYM_SERVICE_DAEMON_MEASURE_BUILDER_H_
#define OPTGYM_SERVICE_DAEMON_MEASURE_BUILDER_H_

#include <memory>
#include <optional>
#include <stop_token>
#include <vector>

#include "service/daemon/store/file_cache.h"
#include "service/datasets/catalog/benchmark.h"
#include "service/env/program.h"
#include "service/sandbox/plan_runner.h"

namespace optgym {

// Runs backends' plans for benchmarks, and keeps the results on disk by what they were made from.
// It borrows the sandbox and the scratch space. Thread-safe; its methods block.
class Builder {
 public:
  // Whose plan it is, and for what.
  struct Order {
    const Tools& tools;
    const Benchmark* benchmark;  // Null for an environment that takes none.
    std::stop_token stop;
  };

  Builder(const Sandbox& sandbox, const ScratchSpace& scratch, PlanRunner::Bounds bounds,
          fs::path cache, int64_t cache_bytes)
      : sandbox_(sandbox),
        scratch_(scratch),
        bounds_(bounds),
        runner_(sandbox, scratch, bounds),
        cache_(std::move(cache), cache_bytes) {}

  // The benchmark's files as they are, after running its generator if it has one. In both
  // functions, the files last as long as the result and the benchmark do.
  Result<std::shared_ptr<const Program>> SourcesOf(const Benchmark& benchmark,
                                                   const std::stop_token& stop) const;
  // `sources`, with each file that has a plan replaced by that plan's result.
  Result<std::shared_ptr<const Program>> Prepare(std::shared_ptr<const Program> sources,
                                                 const std::vector<std::optional<BuildPlan>>& plans,
                                                 const Order& order) const;

  // `input` is the commands' standard input, which must be one of the benchmark's files, or empty.
  Result<MadeFile> Run(const BuildPlan& plan, const Order& order, const fs::path& input = {}) const;
  // The same, unless the result is on disk already.
  Result<MadeFile> RunOnce(const BuildPlan& plan, const Order& order,
                           const fs::path& input = {}) const;

 private:
  Status Generate(const Benchmark& benchmark, const fs::path& made,
                  const std::stop_token& stop) const;

  const Sandbox& sandbox_;
  const ScratchSpace& scratch_;
  const PlanRunner::Bounds bounds_;
  const PlanRunner runner_;
  const FileCache cache_;
};

}  // namespace optgym

#endif  // OPTGYM_SERVICE_DAEMON_MEASURE_BUILDER_H_
