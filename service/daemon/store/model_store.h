#ifndef OPTGYM_SERVICE_DAEMON_STORE_MODEL_STORE_H_
#define OPTGYM_SERVICE_DAEMON_STORE_MODEL_STORE_H_

#include <vector>

#include "service/base/files/files.h"

namespace optgym {

// The ONNX models that ship with optgym, and those that users added. It borrows `scratch`.
// Thread-safe; Stage and Commit block.
class ModelStore {
 public:
  // A model on its way in. Nothing is kept unless it is committed.
  struct Staged {
    std::string name;
    fs::path path;
    std::shared_ptr<TempFolder> folder;
  };

  ModelStore(const fs::path& shipped, const fs::path& added, const ScratchSpace& scratch)
      : folders_{shipped, added}, scratch_(scratch) {}

  // For FindModel.
  const std::vector<std::string>& folders() const { return folders_; }
  const ScratchSpace& scratch() const { return scratch_; }
  // Where a model that a user added is, or would be. Empty if `name` can't be that of one.
  fs::path AddedPath(std::string_view name) const;
  // Sorted.
  std::vector<std::string> ShippedNames() const;

  Result<Staged> Stage(std::string_view bytes) const;
  Status Commit(const Staged& staged) const;

 private:
  const std::vector<std::string> folders_;
  const ScratchSpace& scratch_;
};

}  // namespace optgym

#endif  // OPTGYM_SERVICE_DAEMON_STORE_MODEL_STORE_H_
