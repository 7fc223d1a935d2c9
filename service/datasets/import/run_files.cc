#include "service/datasets/import/run_files.h"

#include <set>

#include "service/base/files/paths.h"
#include "service/datasets/catalog/compiler_flags.h"
#include "service/datasets/import/unit.h"

namespace optgym {

Result<std::vector<std::string>> CopyRunFiles(const std::vector<std::string>& inputs,
                                              const fs::path& root) {
  std::set<std::string> places;
  const auto copy = [&](const fs::path& file, const fs::path& place) -> Status {
    OPTGYM_ASSIGN(const std::string bytes, ReadFile(file));
    if (const auto other = ReadFile(root / place); other.ok() && *other != bytes) {
      return BadInput("input " + file.native() + " would take the place of another " +
                      place.native() + "; rename it");
    }
    places.insert(place.lexically_normal());
    return WriteFile(root / place, bytes);
  };
  for (const fs::path input : inputs) {
    const fs::path last = input.has_filename() && input.filename() != ".."
                              ? input.filename()
                              : RealPath(input).filename();
    const fs::path place = StaysInside(input.native()) ? input.lexically_normal() : last;
    if (!IsFolder(input)) {
      OPTGYM_TRY(copy(input, place));
      continue;
    }
    OPTGYM_ASSIGN(const auto files, FilesUnder(input));
    for (const std::string& file : files) OPTGYM_TRY(copy(input / file, place / file));
  }
  return std::vector(places.begin(), places.end());
}

}  // namespace optgym
