#include "service/datasets/import/gather.h"

#include <fnmatch.h>

#include <algorithm>
#include <map>
#include <set>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "service/base/files/paths.h"
#include "service/datasets/import/databases.h"
#include "service/datasets/install/progress.h"
#include "service/datasets/install/unpack.h"

namespace optgym {
namespace {

// Tools' own files: version control, editors, CMake's probes, the attributes in a Mac's archives.
bool IsClutter(const fs::path& file) {
  return std::ranges::any_of(file, [](const fs::path& part) {
    return part.native().starts_with('.') || part == "CMakeFiles" || part == "__MACOSX";
  });
}

Result<std::vector<Unit>> FromFolder(const fs::path& folder) {
  if (IsFile(folder / kCorpusDescription)) return ReadDatabase(folder / kCorpusDescription);
  OPTGYM_ASSIGN(const auto files, FilesUnder(folder));
  // The top folder is not an -I: a file called `version` or `time.h` would hide the standard one.
  const std::vector<std::string> words = {"-iquote.", "-Iinclude", "-idirafter."};
  std::vector<Unit> units;
  for (const std::string& file : files) {
    if (!LanguageOf(file) || IsClutter(file)) continue;
    units.push_back({.label = file,
                     .file = folder / file,
                     .directory = folder,
                     .words = words,
                     .tree = folder});
  }
  return units;
}

Result<std::vector<Unit>> FromArchive(const fs::path& archive, const fs::path& spare,
                                      int64_t max_bytes) {
  OPTGYM_TRY(Unpack(archive, spare, max_bytes,
                    [](const std::string& member) { return !member.starts_with("__MACOSX"); }));
  OPTGYM_ASSIGN(std::vector<Unit> units, FromFolder(TopFolder(spare)));
  for (Unit& unit : units) unit.from_archive = true;
  return units;
}

Unit FromFile(const fs::path& file) {
  const fs::path here = RealPath(".");
  return {.label = file.filename(),
          .file = file,
          .directory = here,
          .tree = here.has_relative_path() && IsWithin(file, here) ? here : file.parent_path()};
}

}  // namespace

Result<std::vector<Unit>> Gather(const fs::path& input, const fs::path& spare,
                                 int64_t max_unpacked_bytes) {
  if (IsFolder(input)) {
    if (const fs::path database = input / "compile_commands.json"; IsFile(database)) {
      Note("note: name " + database.native() + " itself to use its flags");
    }
    return FromFolder(RealPath(input));
  }
  if (!IsFile(input)) return BadInput("there is no file or folder " + input.native());
  if (absl::EndsWithIgnoreCase(input.native(), ".json")) return ReadDatabase(RealPath(input));
  if (LanguageOf(input.native())) {
    return std::vector{FromFile(RealPath("." / input.parent_path()) / input.filename())};
  }
  if (input.extension().native().starts_with(".h")) {
    Note("note: " + input.native() + " is a header, and is copied if a source includes it");
    return std::vector<Unit>();
  }
  return FromArchive(input, spare, max_unpacked_bytes);
}

bool Matches(const Unit& unit, const std::vector<std::string>& patterns) {
  return std::ranges::any_of(patterns, [&](const std::string& pattern) {
    const std::string bare(absl::StripSuffix(absl::StripPrefix(pattern, "./"), "/"));
    return fnmatch(bare.c_str(), unit.label.c_str(), FNM_LEADING_DIR) == 0;
  });
}

std::vector<std::string> NameUnits(const std::vector<Unit>& units, const std::string& reserved) {
  const auto stem = [](const Unit& unit) {
    return fs::path(unit.label).replace_extension().string();
  };
  std::map<std::string, int> uses = {{reserved, 1}};
  for (const Unit& unit : units) ++uses[stem(unit)];
  std::set<std::string> taken = {reserved};
  std::vector<std::string> names;
  for (const Unit& unit : units) {
    std::string name = uses[stem(unit)] == 1 ? stem(unit) : unit.label;
    for (int n = 2; !taken.insert(name).second; ++n) name = absl::StrCat(unit.label, "-", n);
    names.push_back(name);
  }
  return names;
}

}  // namespace optgym
