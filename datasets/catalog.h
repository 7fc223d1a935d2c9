#ifndef OPTGYM_DATASETS_CATALOG_H_
#define OPTGYM_DATASETS_CATALOG_H_

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "datasets/dataset.h"
#include "datasets/shelf.h"
#include "datasets/upload.h"
#include "service/runner/installation.h"

namespace optgym {

// Whether `split` is one of kSplits, or empty.
Status CheckSplit(std::string_view split);

// Every dataset that a daemon can reach, by name. Thread-safe, and quick.
class Catalog {
 public:
  struct Page {
    std::vector<std::string> names;
    std::string next_token;
  };

  explicit Catalog(const fs::path& data_dir) : shelf_(data_dir) {}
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
  const Shelf& shelf() const { return shelf_; }

 private:
  const Shelf shelf_;
  std::shared_ptr<const UploadStore> uploads_;
  std::map<std::string, std::shared_ptr<const Dataset>, std::less<>> built_in_;
};

}  // namespace optgym

#endif  // OPTGYM_DATASETS_CATALOG_H_
