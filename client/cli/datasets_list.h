#ifndef OPTGYM_CLIENT_CLI_DATASETS_LIST_H_
#define OPTGYM_CLIENT_CLI_DATASETS_LIST_H_

#include <cstdint>
#include <string>

#include "service/datasets/catalog/catalog.h"

namespace optgym {

// A table of the datasets that are there, and of those that can be installed.
Status PrintDatasets(const Catalog& catalog, const Installation& installation);

// One name a line. A `limit` of 0 means all, or 1,000 of an endless dataset.
Status PrintBenchmarks(const Catalog& catalog, const std::string& dataset, const std::string& split,
                       uint64_t limit);

}  // namespace optgym

#endif  // OPTGYM_CLIENT_CLI_DATASETS_LIST_H_
