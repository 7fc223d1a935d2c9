#include "service/daemon/store/model_store.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "service/base/files/paths.h"

namespace optgym {

std::vector<std::string> ModelStore::ShippedNames() const {
  std::vector<std::string> names;
  std::error_code ignored;
  for (const fs::path& file : fs::directory_iterator(folders_.front(), ignored)) {
    if (file.extension() == ".onnx") names.push_back(file.stem());
  }
  std::ranges::sort(names);
  return names;
}

fs::path ModelStore::AddedPath(std::string_view name) const {
  const bool fits =
      name.starts_with("user-") && std::ranges::all_of(name.substr(5), absl::ascii_isxdigit);
  return fits ? fs::path(folders_.back()) / (std::string(name) + ".onnx") : fs::path();
}

Result<ModelStore::Staged> ModelStore::Stage(std::string_view bytes) const {
  Staged staged{"user-" + Sha256(bytes).substr(0, 32)};
  OPTGYM_ASSIGN(staged.folder, scratch_.NewFolder());
  staged.path = staged.folder->path() / (staged.name + ".onnx");
  OPTGYM_TRY(WriteFile(staged.path, bytes, /*sync=*/true));
  return staged;
}

Status ModelStore::Commit(const Staged& staged) const {
  return MovePath(staged.path, folders_.back() / staged.path.filename());
}

}  // namespace optgym
