#ifndef OPTGYM_SERVICE_DATASETS_IMPORT_DATABASES_H_
#define OPTGYM_SERVICE_DATASETS_IMPORT_DATABASES_H_

#include <string_view>
#include <vector>

#include "service/datasets/import/unit.h"

namespace optgym {

inline constexpr std::string_view kCorpusDescription = "corpus_description.json";

// The units of a compile_commands.json, or of an MLGO corpus's description.
Result<std::vector<Unit>> ReadDatabase(const fs::path& path);

}  // namespace optgym

#endif  // OPTGYM_SERVICE_DATASETS_IMPORT_DATABASES_H_
