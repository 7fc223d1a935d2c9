#ifndef OPTGYM_SERVICE_DATASETS_CATALOG_RECORD_H_
#define OPTGYM_SERVICE_DATASETS_CATALOG_RECORD_H_

#include <string_view>

#include "nlohmann/json_fwd.hpp"
#include "service/base/error.h"
#include "service/datasets/catalog/benchmark.h"

// A benchmark as JSON: an entry of a manifest, or a stored upload. docs/datasets.md defines it.
namespace optgym {

// Leaves the name, digest, root and trust to the caller.
Result<Benchmark> FromRecord(const nlohmann::json& record);
nlohmann::json ToRecord(const Benchmark& benchmark);

// JSON holds only UTF-8 text.
bool IsUtf8(std::string_view text);

// Reads a JSON file whose "version" is at most `newest`.
Result<nlohmann::json> ReadVersioned(const std::filesystem::path& path, int newest);

}  // namespace optgym

#endif  // OPTGYM_SERVICE_DATASETS_CATALOG_RECORD_H_
