#ifndef OPTGYM_SERVICE_DATASETS_IMPORT_GATHER_H_
#define OPTGYM_SERVICE_DATASETS_IMPORT_GATHER_H_

#include <string>
#include <vector>

#include "service/datasets/import/unit.h"

namespace optgym {

// The units in a source file, folder, archive, compilation database or MLGO corpus. An archive is
// unpacked into `spare`, which must not exist yet.
Result<std::vector<Unit>> Gather(const fs::path& input, const fs::path& spare,
                                 int64_t max_unpacked_bytes);

// Whether one of the shell `patterns`, in which * also matches a slash, matches the unit's label or
// a folder in front of it.
bool Matches(const Unit& unit, const std::vector<std::string>& patterns);

// A different benchmark name for each unit: its label, without the ending where that is enough.
// None is `reserved`.
std::vector<std::string> NameUnits(const std::vector<Unit>& units, const std::string& reserved);

}  // namespace optgym

#endif  // OPTGYM_SERVICE_DATASETS_IMPORT_GATHER_H_
