#ifndef OPTGYM_SERVICE_DATASETS_IMPORT_MIRROR_H_
#define OPTGYM_SERVICE_DATASETS_IMPORT_MIRROR_H_

#include <set>
#include <string>
#include <vector>

#include "service/datasets/import/recipe.h"

namespace optgym {

// Copies units and their headers under a dataset's root. A project's files keep their places
// relative to each other, with no trace of where the project was; other packages' headers go under
// .system/ by their full paths. It borrows nothing. For one thread.
class Mirror {
 public:
  Mirror(fs::path root, fs::path toolchain)
      : root_(std::move(root)), toolchain_(std::move(toolchain)) {}

  // Call this for every unit before the first Copy.
  void Plan(const Unit& unit, const std::set<fs::path>& files);
  // Gives the copy, with flags that are relative to the root.
  Result<SourceFile> Copy(const Unit& unit, const Recipe& recipe, const std::set<fs::path>& files);

 private:
  bool IsForeign(const Unit& unit, const fs::path& path) const;
  // Empty for a folder above all that is copied.
  fs::path PlaceOf(const Unit& unit, const fs::path& path) const;

  const fs::path root_;
  const fs::path toolchain_;
  fs::path top_;  // The folder that the root stands for.
  std::set<fs::path> copied_;
};

}  // namespace optgym

#endif  // OPTGYM_SERVICE_DATASETS_IMPORT_MIRROR_H_
