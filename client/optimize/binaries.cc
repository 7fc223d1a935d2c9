#include "client/optimize/binaries.h"

#include <algorithm>
#include <array>
#include <sstream>

#include "absl/strings/ascii.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "service/sandbox/installation.h"
#include "service/sandbox/spawn.h"

namespace optgym::optimize {
namespace {

// A compiler uses these by itself, alone or with a dot and the symbol's name after them.
constexpr std::array kUsualSections = {".text",    ".text.startup", ".text.unlikely", ".text.hot",
                                       ".data",    ".data.rel.ro",  ".rodata",        ".bss",
                                       ".tdata",   ".tbss",         ".sdata",         ".sbss",
                                       ".srodata", "*COM*",         "*ABS*"};

Result<std::string> Inspect(const char* tool, std::vector<std::string> words) {
  words.insert(words.begin(), Installation::OfThisProgram().Tool(tool));
  return OutputOf(std::move(words));
}

// An alias is in the section of the symbol that it stands for, which is among `all`.
bool IsPlaced(std::string_view symbol, std::string_view section, const std::set<std::string>& all) {
  if (section.empty() || symbol.starts_with('.') || symbol.starts_with('$') ||
      section.starts_with(".gcc_except_table") || section.starts_with(".rodata.str") ||
      section.starts_with(".rodata.cst"))
    return false;
  return std::ranges::none_of(kUsualSections, [&](std::string_view usual) {
    std::string_view rest = section;
    return absl::ConsumePrefix(&rest, usual) &&
           (rest.empty() || rest == "." ||
            (rest[0] == '.' && all.contains(std::string(rest.substr(1)))));
  });
}

}  // namespace

Result<int64_t> SizeOf(const fs::path& file) {
  OPTGYM_ASSIGN(const std::string table, Inspect("llvm-size", {file}));
  int64_t text = 0;
  int64_t data = 0;
  std::istringstream(table.substr(table.find('\n') + 1)) >> text >> data;
  return text + data;
}

Result<std::set<std::string>> SymbolsOf(const fs::path& file) {
  OPTGYM_ASSIGN(const std::string lines,
                Inspect("llvm-nm", {"--defined-only", "--quiet", "-j", file}));
  return std::set<std::string>(absl::StrSplit(lines, '\n', absl::SkipEmpty()));
}

Result<std::set<std::string>> PlacedSymbolsOf(const fs::path& object) {
  OPTGYM_ASSIGN(const std::string table,
                Inspect("llvm-nm", {"--defined-only", "--quiet", "--format=sysv", object}));
  OPTGYM_ASSIGN(const std::set<std::string> all, SymbolsOf(object));
  std::set<std::string> placed;
  for (const std::string_view line : absl::StrSplit(table, '\n')) {
    const std::vector<std::string_view> fields = absl::StrSplit(line, '|');
    const std::string_view symbol = absl::StripAsciiWhitespace(fields.front());
    if (fields.size() > 1 && IsPlaced(symbol, absl::StripAsciiWhitespace(fields.back()), all))
      placed.emplace(symbol);
  }
  return placed;
}

}  // namespace optgym::optimize
