#ifndef OPTGYM_SERVICE_DATASETS_IMPORT_IMPORTER_H_
#define OPTGYM_SERVICE_DATASETS_IMPORT_IMPORTER_H_

#include <optional>
#include <string>
#include <vector>

#include "service/datasets/install/context.h"
#include "service/datasets/install/dataset_builder.h"

namespace optgym {

// What `optgym datasets import` is given. docs/datasets.md explains each.
struct ImportRequest {
  std::vector<std::string> paths;
  fs::path data_dir;  // Left out of a folder that holds it.
  std::vector<std::string> exclude;
  std::vector<std::string> cflags;
  std::string project;
  std::string split;
  bool modules = true;  // One benchmark for each file.

  std::string link;  // The name of the linked program, or empty for none.
  std::vector<std::string> link_files;
  std::vector<std::string> libraries;
  std::optional<RunConfig> run;  // Its files are the user's paths. Set if any of it was given.
};

// Fills `builder` with self-contained copies. Files that fail are reported and left out; gives how
// many there were.
Result<size_t> Import(const InstallContext& install, const ImportRequest& request,
                      DatasetBuilder& builder);

}  // namespace optgym

#endif  // OPTGYM_SERVICE_DATASETS_IMPORT_IMPORTER_H_
