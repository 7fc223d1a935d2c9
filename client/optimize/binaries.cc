#include "client/optimize/binaries.h"

#include <algorithm>
#include <array>

#include "absl/strings/ascii.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "service/sandbox/installation.h"
#include "service/sandbox/spawn.h"

namespace optgym::optimize {
namespace {

// A compiler uses these by itself, alone or with a dot and the symbol's name after them.
constexpr std::array kUsualSections = {
    ".text",   ".text.startup", ".text.unlikely",  ".text.hot",    ".text.exit",
    ".data",   ".data.rel",     ".data.rel.local", ".data.rel.ro", ".data.rel.ro.local",
    ".rodata", ".bss",          ".tdata",          ".tbss",        ".sdata",
    ".sbss",   ".srodata"};

// The linker knows when the sections that start like this are needed.
constexpr std::array kKnownTables = {".eh_frame", ".gcc_except_table", ".ARM.ex", ".note", ".init",
                                     ".fini",     ".preinit_array",    ".ctors",  ".dtors"};

Result<std::string> Inspect(const char* tool, std::vector<std::string> words) {
  words.insert(words.begin(), Installation::OfThisProgram().Tool(tool));
  return OutputOf(std::move(words));
}

// An alias is in the section of the symbol that it stands for, which is among `all`.
bool IsPlaced(std::string_view section, const std::set<std::string>& all) {
  if (section.starts_with(".gcc_except_table") || section.starts_with(".rodata.str") ||
      section.starts_with(".rodata.cst"))
    return false;
  return std::ranges::none_of(kUsualSections, [&](std::string_view usual) {
    std::string_view rest = section;
    return absl::ConsumePrefix(&rest, usual) &&
           (rest.empty() || rest == "." ||
            (rest[0] == '.' && all.contains(std::string(rest.substr(1)))));
  });
}

// Those that have code or data.
Result<std::set<std::string>> LoadedSectionsOf(const fs::path& object) {
  Result<std::string> table = Inspect("llvm-objdump", {"--section-headers", object});
  if (!table.ok()) table = std::string();  // Bitcode has none yet.
  std::set<std::string> names;
  for (const std::string_view line : absl::StrSplit(*table, '\n')) {
    const std::vector<std::string> fields = absl::StrSplit(line, ' ', absl::SkipEmpty());
    if (fields.size() == 5 && (fields[4] == "TEXT" || fields[4] == "DATA") &&
        fields[2].find_first_not_of('0') != std::string::npos)
      names.insert(fields[1]);
  }
  return names;
}

}  // namespace

Result<std::set<std::string>> SymbolsOf(const fs::path& file) {
  OPTGYM_ASSIGN(const std::string lines,
                Inspect("llvm-nm", {"--defined-only", "--quiet", "-j", file}));
  return std::set<std::string>(absl::StrSplit(lines, '\n', absl::SkipEmpty()));
}

Result<Placed> PlacedIn(const fs::path& object, bool all_by_name) {
  OPTGYM_ASSIGN(const std::string table,
                Inspect("llvm-nm", {"--defined-only", "--quiet", "--format=sysv", object}));
  OPTGYM_ASSIGN(const std::set<std::string> all, SymbolsOf(object));
  Placed placed;
  OPTGYM_ASSIGN(placed.bare_sections, LoadedSectionsOf(object));
  std::erase_if(placed.bare_sections, [&](const std::string& name) {
    const auto starts = [&](const char* prefix) { return name.starts_with(prefix); };
    return std::ranges::any_of(kKnownTables, starts) ||
           (!all_by_name && std::ranges::any_of(kUsualSections, starts));
  });
  for (const std::string_view line : absl::StrSplit(table, '\n')) {
    const std::vector<std::string_view> fields = absl::StrSplit(line, '|');
    const std::string_view symbol = absl::StripAsciiWhitespace(fields.front());
    const std::string section(absl::StripAsciiWhitespace(fields.back()));
    if (fields.size() == 1 || section.empty() || section.starts_with('*') ||
        symbol.starts_with('.') || symbol.starts_with('$'))
      continue;
    placed.bare_sections.erase(section);
    if (all_by_name || IsPlaced(section, all)) placed.symbols.emplace(symbol);
  }
  return placed;
}

}  // namespace optgym::optimize
