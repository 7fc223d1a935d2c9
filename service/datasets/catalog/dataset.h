#ifndef OPTGYM_SERVICE_DATASETS_CATALOG_DATASET_H_
#define OPTGYM_SERVICE_DATASETS_CATALOG_DATASET_H_

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "service/base/error.h"
#include "service/datasets/catalog/benchmark.h"

namespace optgym {

// A named set of benchmarks. Names here leave out the dataset's. The benchmarks that it gives may
// outlive it. Thread-safe, and Find must be quick enough to be called in the Loop.
class Dataset {
 public:
  struct Summary {
    std::string description;
    std::map<std::string, int64_t> counts;  // By split, with "" for none.

    int64_t Total() const {
      int64_t total = 0;
      for (const auto& [split, count] : counts) total += count;
      return total;
    }
  };

  virtual ~Dataset() = default;

  // Null if there is none of that name.
  virtual Result<std::shared_ptr<const Benchmark>> Find(std::string_view name) const = 0;

  // Up to `count` names that follow `after` in a fixed order. An empty `split` means all.
  virtual std::vector<std::string> List(std::string_view after, size_t count,
                                        std::string_view split) const = 0;

  virtual Summary Summarize() const = 0;
  virtual bool endless() const { return false; }
};

}  // namespace optgym

#endif  // OPTGYM_SERVICE_DATASETS_CATALOG_DATASET_H_
