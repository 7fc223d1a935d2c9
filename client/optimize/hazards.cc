#include "client/optimize/hazards.h"

#include "absl/strings/match.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "client/optimize/binaries.h"
#include "service/base/files/paths.h"

namespace optgym::optimize {
namespace {

// The text of the link's scripts.
std::string ScriptsOf(const Record& link) {
  std::string text;
  for (std::string word : link.arguments) {
    const bool is_joined = word.starts_with("-T") || word.starts_with("--script=");
    if (is_joined) word.erase(0, word[1] == 'T' ? 2 : word.find('=') + 1);
    const std::string ending = fs::path(word).extension();
    if (!is_joined && ending != ".ld" && ending != ".lds" && ending != ".x") continue;
    if (const Result<std::string> script = ReadFile(fs::path(link.directory) / word); script.ok())
      text += *script;
  }
  return text;
}

bool IsKeptBy(const std::string& scripts, const std::string& section) {
  for (size_t at = scripts.find("KEEP"); at != std::string::npos;
       at = scripts.find("KEEP", at + 1)) {
    const std::vector<std::string_view> words =
        absl::StrSplit(std::string_view(scripts).substr(at, scripts.find(')', at) - at),
                       absl::ByAnyChar("( \t\r\n"));
    if (std::ranges::count(words, section) + std::ranges::count(words, section + "*") > 0)
      return true;
  }
  return false;
}

// Link-time optimisation puts all code into one object of another name.
bool IsNamedIn(const std::string& scripts, const Record& link, const Record::Source& source) {
  for (const Record::Input& input : link.inputs) {
    for (const Record::Member& member : input.members) {
      if (member.digest != source.digest) continue;
      const std::string stem = member.name.substr(0, member.name.find('.'));
      if (absl::StrContains(scripts, fs::path(input.path).filename().native()) ||
          absl::StrContains(scripts, member.name) || absl::StrContains(scripts, "*" + stem + "*") ||
          absl::StrContains(scripts, "*" + stem + ".*"))
        return true;
    }
  }
  return false;
}

}  // namespace

Result<Hazards> Hazards::Of(const Project& project, Replay& replay, const Sequences& blank) {
  Hazards hazards;
  const Record& link = project.link();
  const std::string scripts = ScriptsOf(link);
  const bool some_are_optimised = std::ranges::any_of(
      replay.units(), [](const Replay::Unit& unit) { return !unit.source->level.empty(); });
  std::map<std::string, std::string> files;  // By digest.
  for (const Replay::Unit& unit : replay.units()) {
    files[unit.source->digest] = unit.name;
    const auto has = [&](const char* flag) {
      return std::ranges::count(unit.record->arguments, flag) > 0;
    };
    const auto spare = [&](const char* choice, const std::string& because) {
      hazards.spared_.push_back({unit.name, choice, because});
    };
    if (some_are_optimised && unit.source->level.empty() && has("-O0")) {
      spare("optimisation", "the build gives it -O0");
    } else if (has("-fno-lto")) {
      spare("lto", "the build gives it -fno-lto");
    } else if (!unit.source->beyond_lto.empty()) {
      spare("lto", "that might lose the effect of " + absl::StrJoin(unit.source->beyond_lto, " "));
    } else if (IsNamedIn(scripts, link, *unit.source)) {
      spare("lto", "the linker script names its object");
    }
  }
  for (const std::string& digest : link.Digests()) files.emplace(digest, "");
  OPTGYM_ASSIGN(const fs::path binary, replay.Binary(blank));
  OPTGYM_ASSIGN(const std::set<std::string> linked, SymbolsOf(binary));
  for (const auto& [digest, file] : files) {
    if (link.linker == "wasm-ld") break;
    // A script may name any section of a file that is written in assembly code.
    const Result<Placed> placed =
        PlacedIn(project.CopyOf(digest), file.empty() && !scripts.empty());
    if (!placed.ok()) continue;
    for (const std::string& symbol : placed->symbols) {
      if (linked.contains(symbol)) hazards.placed_.emplace(symbol, file);
    }
    for (const std::string& section : placed->bare_sections) {
      if (!IsKeptBy(scripts, section) && std::ranges::count(link.arguments, "--gc-sections") == 0)
        hazards.bare_section_ = section;
    }
  }
  return hazards;
}

void Hazards::SpareFiles(BuildChoices& choices) const {
  for (const auto& [file, choice, because] : spared_) {
    choices.spared[file].insert("lto");
    if (choice == "optimisation") choices.spared[file].insert({"Oz", "Os", "O2", "O3"});
  }
}

std::optional<Dropped> Hazards::Ban() const {
  if (bare_section_.empty()) return std::nullopt;
  return Dropped{"", "gc-sections",
                 "the binary could lose the section " + bare_section_ +
                     ", which has no symbol and no KEEP in a linker script"};
}

Result<std::optional<Hazards::Loss>> Hazards::FindLoss(const fs::path& binary) const {
  if (placed_.empty()) return {std::nullopt};
  OPTGYM_ASSIGN(const std::set<std::string> linked, SymbolsOf(binary));
  for (const auto& [symbol, file] : placed_) {
    // Where two files have a static symbol of one name, one of them gets a suffix.
    const auto renamed = linked.lower_bound(symbol + ".");
    if (!linked.contains(symbol) &&
        (renamed == linked.end() || !renamed->starts_with(symbol + ".")))
      return {Loss{symbol, file}};
  }
  return {std::nullopt};
}

}  // namespace optgym::optimize
