#include "service/datasets/import/mirror.h"

#include <algorithm>

#include "service/base/files/paths.h"
#include "service/datasets/catalog/compiler_flags.h"
#include "service/datasets/import/words.h"

namespace optgym {
namespace {

// Keeps a path from reading as a flag, or as clang's sign for the sysroot.
std::string AsArgument(const fs::path& path) {
  return (path.native().find_first_of("-=") == 0 ? "./" : "") + path.native();
}

}  // namespace

bool Mirror::IsForeign(const Unit& unit, const fs::path& path) const {
  if (unit.from_archive) return !IsWithin(path, unit.tree);
  const auto holds = [&](const fs::path& folder) {
    return IsWithin(path, folder) && !IsWithin(unit.file, folder);
  };
  return holds("/usr") || holds(toolchain_) || std::ranges::any_of(SystemIncludeFolders(), holds);
}

void Mirror::Plan(const Unit& unit, const std::set<fs::path>& files) {
  for (const fs::path& file : files) {
    if (IsForeign(unit, file)) continue;
    // The way to a file may climb above it, and come down again.
    fs::path way;
    for (const fs::path& part : file.parent_path()) {
      if (part == "..") top_ = CommonFolder(top_, way.parent_path());
      if (part != ".") way = part == ".." ? way.parent_path() : way / part;
    }
    top_ = CommonFolder(top_, way);
  }
}

fs::path Mirror::PlaceOf(const Unit& unit, const fs::path& path) const {
  if (IsForeign(unit, path)) return ".system" / path.relative_path();
  return IsWithin(path, top_) ? path.lexically_relative(top_) : fs::path();
}

Result<SourceFile> Mirror::Copy(const Unit& unit, const Recipe& recipe,
                                const std::set<fs::path>& files) {
  for (const fs::path& file : files) {
    const fs::path place = PlaceOf(unit, file);
    if (!StaysInside(place.native()) || !copied_.insert(place).second) continue;
    OPTGYM_ASSIGN(const std::string bytes, ReadFile(file));
    const bool is_ir = LanguageOf(file.native()) == Language::kIr;  // LLVM's tools take no mark.
    OPTGYM_TRY(WriteFile(root_ / place, is_ir ? WithoutByteOrderMark(bytes) : bytes));
  }
  SourceFile source{PlaceOf(unit, unit.file)};
  if (recipe.language == Language::kIr) return source;
  if (LanguageOf(source.path) != recipe.language) {  // The daemon goes by the ending.
    source.path += recipe.language == Language::kC ? ".c" : ".cc";
    OPTGYM_TRY(CopyFile(unit.file, root_ / source.path));
  }

  std::vector<Recipe::Include> includes = recipe.includes;
  for (const fs::path& each : SystemIncludeFolders()) includes.push_back({"-idirafter", each});
  source.flags = recipe.flags;
  for (const auto& [option, path] : includes) {
    const bool used =
        std::ranges::any_of(files, [&](const fs::path& file) { return IsWithin(file, path); });
    if (path.is_absolute() && !used) continue;
    const fs::path place = path.is_absolute() ? PlaceOf(unit, path) : path;
    if (!place.empty()) source.flags.push_back(option + AsArgument(place));
  }
  OPTGYM_TRY(ReadCompilerFlags(source.flags));
  return source;
}

}  // namespace optgym
