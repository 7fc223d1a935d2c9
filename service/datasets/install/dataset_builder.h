#ifndef OPTGYM_SERVICE_DATASETS_INSTALL_DATASET_BUILDER_H_
#define OPTGYM_SERVICE_DATASETS_INSTALL_DATASET_BUILDER_H_

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "service/base/files/files.h"
#include "service/datasets/catalog/benchmark.h"

namespace optgym {

// UTF-8 without control characters: what an index and the API can hold as a name or a path.
bool IsPrintable(std::string_view name);

// Collects the benchmarks of a new version of a dataset in a temporary folder, whose ownership it
// shares. DatasetStore::Publish puts that in place. For one thread at a time.
class DatasetBuilder {
 public:
  explicit DatasetBuilder(std::shared_ptr<TempFolder> folder) : folder_(std::move(folder)) {}

  const TempFolder& folder() const { return *folder_; }
  // Where the benchmarks' files go.
  fs::path root() const { return folder_->path() / "files"; }

  // `name` leaves out the dataset's, and is new.
  Status Add(const std::string& name, Benchmark benchmark);
  // Writes the indexes and the header, all the way to the disk. Gives the digest.
  Result<std::string> Finish(const std::string& description);

 private:
  std::shared_ptr<TempFolder> folder_;
  std::map<std::string, std::vector<std::string>> lines_;  // By split.
};

}  // namespace optgym

#endif  // OPTGYM_SERVICE_DATASETS_INSTALL_DATASET_BUILDER_H_
