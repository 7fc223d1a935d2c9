#ifndef OPTGYM_DATASETS_INSTALL_DRAFT_H_
#define OPTGYM_DATASETS_INSTALL_DRAFT_H_

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "datasets/benchmark.h"
#include "service/runner/files.h"

namespace optgym {

// UTF-8 without control characters: what an index and the API can hold as a name or a path.
bool IsPrintable(std::string_view name);

// A version of a dataset in the making, in a temporary folder.
class Draft {
 public:
  explicit Draft(std::shared_ptr<TempFolder> folder) : folder_(std::move(folder)) {}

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

#endif  // OPTGYM_DATASETS_INSTALL_DRAFT_H_
