#ifndef OPTGYM_DATASETS_DATASET_H_
#define OPTGYM_DATASETS_DATASET_H_

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "datasets/benchmark.h"
#include "service/env/error.h"

namespace optgym {

// A named set of benchmarks. Names here leave out the dataset's. Thread-safe, and quick.
class Dataset {
 public:
  virtual ~Dataset() = default;

  // Null if there is none of that name.
  virtual Result<std::shared_ptr<const Benchmark>> Find(std::string_view name) const = 0;

  // Up to `count` names that follow `after` in a fixed order. An empty `split` means all.
  virtual std::vector<std::string> List(std::string_view after, size_t count,
                                        std::string_view split) const = 0;
};

}  // namespace optgym

#endif  // OPTGYM_DATASETS_DATASET_H_
