#ifndef OPTGYM_SERVICE_DATASETS_IMPORT_RECIPE_H_
#define OPTGYM_SERVICE_DATASETS_IMPORT_RECIPE_H_

#include <optional>
#include <string>
#include <vector>

#include "service/datasets/import/unit.h"

namespace optgym {

// A unit's command line, as far as it bears on the program.
struct Recipe {
  struct Include {
    std::string option;  // -I, -iquote, -idirafter or -include.
    fs::path path;       // Absolute, but for an -include that is left to the search path.
  };

  std::optional<Language> language;
  std::vector<std::string> flags;  // Those on the allow-list, without paths.
  std::vector<Include> includes;
  std::vector<std::string> libraries;
  std::vector<std::string> dropped;  // Not on the allow-list.
  std::string target_cause;          // The compiler or flag that has put a --target= among `flags`.
  std::string foreign;  // The one that makes it a program for a target that has no triple here.
};

Recipe RecipeOf(const Unit& unit);

// Where this machine's own packages keep headers. They are searched after the toolchain's.
const std::vector<fs::path>& SystemIncludeFolders();

}  // namespace optgym

#endif  // OPTGYM_SERVICE_DATASETS_IMPORT_RECIPE_H_
