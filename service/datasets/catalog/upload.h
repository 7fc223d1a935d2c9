#ifndef OPTGYM_SERVICE_DATASETS_CATALOG_UPLOAD_H_
#define OPTGYM_SERVICE_DATASETS_CATALOG_UPLOAD_H_

#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "absl/synchronization/mutex.h"
#include "service/base/files/files.h"
#include "service/datasets/catalog/dataset.h"

namespace optgym {

// What AddBenchmark is given.
struct Upload {
  struct File {
    std::string name;
    std::string bytes;
  };
  std::vector<File> files;
  std::vector<std::string> flags;
  std::optional<RunConfig> run;
  // Where no file has a Language, the program is those with these endings. See EnvSpec::endings.
  std::set<std::string> endings;
};

// An upload on disk, but not yet in the store.
struct StagedUpload {
  std::shared_ptr<const Benchmark> benchmark;
  std::shared_ptr<TempFolder> folder;  // Null if the store has it already.
};

// The dataset of uploads, each kept in a folder named after its content. It borrows `scratch`.
// Thread-safe; Stage and Commit block.
class UploadStore final : public Dataset {
 public:
  static constexpr std::string_view kName = "user-v1";

  UploadStore(fs::path folder, const ScratchSpace& scratch)
      : folder_(std::move(folder)), scratch_(scratch) {}

  const fs::path& folder() const { return folder_; }
  // Where the benchmark of this whole name is, or would be. Empty if it can't be an upload.
  fs::path PathOf(std::string_view name) const;
  // What Find has given for it, if anyone still holds that.
  std::shared_ptr<const Benchmark> InMemory(std::string_view digest) const;

  Result<StagedUpload> Stage(const Upload& upload) const;
  Status Commit(const StagedUpload& staged) const;

  Result<std::shared_ptr<const Benchmark>> Find(std::string_view name) const override;
  std::vector<std::string> List(std::string_view after, size_t count,
                                std::string_view split) const override;
  Summary Summarize() const override;

 private:
  const fs::path folder_;
  const ScratchSpace& scratch_;
  // Those in use are parsed once: Find is called in the Loop, and stdin may be long.
  mutable absl::Mutex mutex_;
  mutable std::map<std::string, std::weak_ptr<const Benchmark>, std::less<>> parsed_
      ABSL_GUARDED_BY(mutex_);
};

}  // namespace optgym

#endif  // OPTGYM_SERVICE_DATASETS_CATALOG_UPLOAD_H_
