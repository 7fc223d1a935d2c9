#include "service/datasets/import/databases.h"

#include <set>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "nlohmann/json.hpp"
#include "service/base/files/paths.h"
#include "service/datasets/catalog/compiler_flags.h"
#include "service/datasets/import/words.h"
#include "service/datasets/install/progress.h"

namespace optgym {
namespace {

using nlohmann::json;
using Words = std::vector<std::string>;

Result<Words> CommandOf(const json& entry, const fs::path& directory) {
  if (entry.contains("arguments")) return ExpandResponseFiles(entry.at("arguments"), directory);
  OPTGYM_ASSIGN(const Words words, SplitWords(entry.at("command").get<std::string>()));
  return ExpandResponseFiles(words, directory);
}

Result<Unit> UnitOf(const json& entry, const fs::path& database, size_t number) try {
  Unit unit{.directory =
                RealPath(database.parent_path() / entry.at("directory").get<std::string>())};
  const fs::path file = unit.directory / entry.at("file").get<std::string>();
  unit.file = RealPath(file.parent_path()) / file.filename();
  const Result<Words> words = CommandOf(entry, unit.directory);
  if (words.ok()) {
    unit.words = *words;
  } else {
    unit.failure = words.error().message;
  }
  // The compiler may follow a launcher such as ccache.
  for (size_t i = 0; i < 2 && i < unit.words.size() && !unit.words[i].starts_with('-'); ++i) {
    if (LanguageOf(unit.words[i])) break;
    unit.compiler = fs::path(unit.words[i]).filename();
    unit.cxx_driver |= absl::StrContains(unit.compiler, "++");
  }
  return unit;
} catch (const json::exception& error) {
  return BadInput(absl::StrCat("entry ", number, " of ", database.native(),
                               R"( needs "directory", "file", and "command" or "arguments": )",
                               error.what()));
}

Result<std::vector<Unit>> ReadCompileCommands(const json& entries, const fs::path& path) {
  std::vector<Unit> units;
  fs::path sources;
  fs::path tree;
  for (const json& entry : entries) {
    OPTGYM_ASSIGN(Unit unit, UnitOf(entry, path, units.size() + 1));
    sources = CommonFolder(sources, unit.file.parent_path());
    tree = CommonFolder(CommonFolder(tree, sources), unit.directory);
    units.push_back(std::move(unit));
  }
  for (Unit& unit : units) {
    unit.label = unit.file.lexically_relative(sources);
    unit.tree = tree.has_relative_path() ? tree : sources;
  }
  return units;
}

// A module's .cmd holds the arguments of the clang -cc1 that made it. All but the level are in the
// bitcode by now.
std::string LevelOf(const fs::path& command_file) {
  const Result<std::string> command = ReadFile(command_file);
  std::string level;
  if (!command.ok()) return level;
  for (const std::string_view word : absl::StrSplit(*command, '\0')) {
    if (word.size() == 3 && word.starts_with("-O")) level = word;
  }
  return level;
}

Result<std::vector<Unit>> ReadCorpus(const json& description, const fs::path& folder) {
  std::vector<Unit> units;
  std::set<std::string> levels;
  for (const std::string& module : description.at("modules").get<Words>()) {
    const std::string label = fs::path(module + ".bc").lexically_normal();
    if (!StaysInside(label)) return BadInput("module " + module + " is outside its corpus");
    units.push_back({.label = label, .file = folder / label, .directory = folder, .tree = folder});
    levels.insert(LevelOf(folder / (module + ".cmd")));
  }
  levels.erase("");
  if (!levels.empty()) {
    Note("note: the corpus was compiled with " + absl::StrJoin(levels, " and ") +
         "; a session's `level` option chooses its own");
  }
  if (description.value("has_thinlto", false)) {
    Note("note: the ThinLTO indexes are left out, so nothing is imported across modules");
  }
  return units;
}

}  // namespace

Result<std::vector<Unit>> ReadDatabase(const fs::path& path) try {
  OPTGYM_ASSIGN(const std::string text, ReadFile(path));
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF")) {
    return BadInput(path.native() + " is UTF-16; save it as UTF-8");
  }
  const json content = json::parse(text);
  return content.is_array() ? ReadCompileCommands(content, path)
                            : ReadCorpus(content, path.parent_path());
} catch (const json::exception& error) {
  return BadInput(absl::StrCat(path.native(), " is neither a compilation database nor an MLGO ",
                               kCorpusDescription, ": ", error.what()));
}

}  // namespace optgym
