#ifndef OPTGYM_SERVICE_DATASETS_CATALOG_INSTALLED_H_
#define OPTGYM_SERVICE_DATASETS_CATALOG_INSTALLED_H_

#include <memory>
#include <string>
#include <string_view>

#include "service/base/files/files.h"
#include "service/datasets/catalog/dataset.h"

namespace optgym {

// One version of an installed dataset is a folder that never changes. docs/datasets.md defines it.
inline constexpr int kInstalledVersion = 1;

// The index of one of kSplits, or with "" of the benchmarks that have none.
std::string IndexName(std::string_view split);

// The folder stays locked against removal while the dataset, or a benchmark from it, is in use.
Result<std::shared_ptr<const Dataset>> OpenInstalled(std::string_view name, const fs::path& folder);

}  // namespace optgym

#endif  // OPTGYM_SERVICE_DATASETS_CATALOG_INSTALLED_H_
