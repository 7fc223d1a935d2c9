#ifndef OPTGYM_SERVICE_DATASETS_CATALOG_SHIPPED_H_
#define OPTGYM_SERVICE_DATASETS_CATALOG_SHIPPED_H_

#include <memory>

#include "nlohmann/json_fwd.hpp"
#include "service/datasets/catalog/dataset.h"
#include "service/sandbox/installation.h"

namespace optgym {

// A set that comes with optgym: a folder of datasets/programs, and its manifest.json.
Result<std::shared_ptr<const Dataset>> OpenShipped(const Installation& installation,
                                                   const std::string& name);

Result<nlohmann::json> ReadManifest(const Installation& installation, std::string_view name);

// Replaces a manifest's `variable` in the paths and flags of the sources.
void FillIn(Benchmark& benchmark, std::string_view variable, std::string_view value);

}  // namespace optgym

#endif  // OPTGYM_SERVICE_DATASETS_CATALOG_SHIPPED_H_
