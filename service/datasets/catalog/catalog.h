#ifndef OPTGYM_SERVICE_DATASETS_CATALOG_CATALOG_H_
#define OPTGYM_SERVICE_DATASETS_CATALOG_CATALOG_H_

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "service/datasets/catalog/dataset.h"
#include "service/datasets/catalog/installed_datasets.h"
#include "service/datasets/catalog/upload.h"
#include "service/sandbox/installation.h"

namespace optgym {

// Whether `split` is one of kSplits, or empty.
Status CheckSplit(std::string_view split);

// The dataset and the program in a name, which may start with `benchmark://` or `generator://`.
std::pair<std::string_view, std::string_view> SplitBenchmarkName(std::string_view name);

// Every dataset that a daemon can reach, by name. It owns the built-in ones and the store of
// uploads. That store borrows the scratch space, which must outlive the catalog. Thread-safe, and
// quick enough to be called in the Loop.
class Catalog {
 public:
  struct Page {
    std::vector<std::string> names;
    std::string next_token;
  };

  explicit Catalog(const fs::path& data_dir) : installed_(data_dir) {}
  static Result<std::unique_ptr<Catalog>> Open(const Installation& installation,
                                               const fs::path& data_dir,
                                               const ScratchSpace& scratch);

  // `name` is `dataset/name`, with or without `benchmark://` or `generator://`.
  Result<std::shared_ptr<const Benchmark>> Find(std::string_view name) const;
  // See ListBenchmarksRequest in gym.proto.
  Result<Page> List(std::string_view dataset, std::string_view split, std::string_view token,
                    int32_t size, bool with_uploads = true) const;

  // The datasets' names, sorted.
  std::vector<std::string> Names() const;
  Result<std::shared_ptr<const Dataset>> FindDataset(std::string_view name) const;
  // Whether `name` is always there, and so can't be installed or removed.
  bool IsBuiltIn(std::string_view name) const { return built_in_.contains(name); }

  const UploadStore& uploads() const { return *uploads_; }
  const InstalledDatasets& installed() const { return installed_; }

 private:
  const InstalledDatasets installed_;
  std::shared_ptr<const UploadStore> uploads_;
  std::map<std::string, std::shared_ptr<const Dataset>, std::less<>> built_in_;
};

}  // namespace optgym

#endif  // OPTGYM_SERVICE_DATASETS_CATALOG_CATALOG_H_
