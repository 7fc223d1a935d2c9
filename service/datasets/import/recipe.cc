#include "service/datasets/import/recipe.h"

#include <algorithm>

#include "absl/strings/match.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "service/base/files/paths.h"
#include "service/datasets/catalog/compiler_flags.h"

namespace optgym {
namespace {

using Names = std::initializer_list<std::string_view>;

// The value of these is joined to them, or is the next word.
constexpr Names kJoinable = {"-I",  "-isystem", "-iquote", "-idirafter", "-include",
                             "-D",  "-U",       "-l",      "-x",         "-o",
                             "-MF", "-MT",      "-MQ",     "-MJ",        "-L"};
// The value of these is always the next word.
constexpr Names kSeparate = {
    "-Xclang",      "-Xlinker",  "-Xassembler", "-Xpreprocessor", "-mllvm",  "-target", "-arch",
    "-include-pch", "-isysroot", "-imacros",    "--sysroot",      "--param", "-z",      "-B"};
// They say where output goes, which is no loss to speak of.
constexpr Names kOutput = {"-o", "-MF", "-MT", "-MQ", "-MJ", "-MD", "-MMD", "-MP", "-S", "--"};

// How the names of cross compilers begin.
constexpr Names kArchitectures = {
    "aarch64", "alpha", "arc",     "arm",  "avr",       "bpf",   "csky",       "hexagon", "hppa",
    "i386",    "i486",  "i586",    "i686", "loongarch", "m68k",  "microblaze", "mips",    "msp430",
    "nios2",   "or1k",  "powerpc", "ppc",  "riscv",     "rl78",  "rx",         "s390",    "sh4",
    "sparc",   "thumb", "tricore", "wasm", "x86_64",    "xtensa"};
// How the names of chip makers' own compilers begin.
constexpr Names kForeignCompilers = {"armcc", "armcl", "cc65",   "ccrl",   "ccrx",   "cl2000",
                                     "cl430", "cl6x",  "icc430", "iccarm", "iccavr", "iccriscv",
                                     "iccrx", "sdcc",  "tiarm",  "xc16",   "xc32",   "xc8"};
// With these, a compiler makes code for another target than its name says.
constexpr Names kOtherTargets = {"-m16", "-m32", "-mx32", "-mbig-endian"};

// GCC's flags that look like a processor's features, and that clang refuses.
constexpr Names kOnlyGccs = {"-mthumb-interwork",
                             "-mno-thumb-interwork",
                             "-mapcs",
                             "-mapcs-frame",
                             "-mno-apcs-frame",
                             "-mno-sched-prolog",
                             "-masm-syntax-unified",
                             "-mslow-flash-data",
                             "-mword-relocations",
                             "-mdiv",
                             "-mfdiv",
                             "-mexplicit-relocs",
                             "-mno-explicit-relocs",
                             "-mriscv-attribute"};

struct Option {
  std::string name;
  std::string value;
};

std::vector<Option> OptionsOf(std::vector<std::string> words) {
  std::vector<Option> options;
  for (size_t i = 0; i < words.size(); ++i) {
    const std::string word = words[i];
    const auto next = [&] { return i + 1 < words.size() ? words[++i] : ""; };
    const auto* prefix =
        std::ranges::find_if(kJoinable, [&](auto each) { return word.starts_with(each); });
    if (word.starts_with("-Wp,-D") || word.starts_with("-Wp,-U")) {
      const std::vector<std::string> inner = absl::StrSplit(word.substr(4), ',');
      words.insert(words.begin() + static_cast<ptrdiff_t>(i) + 1, inner.begin(), inner.end());
    } else if (std::ranges::count(kSeparate, word) > 0) {
      options.push_back({word + " ", next()});
    } else if (prefix != kJoinable.end()) {
      options.push_back(
          {std::string(*prefix), word == *prefix ? next() : word.substr(prefix->size())});
    } else if (word.starts_with("--std=")) {
      options.push_back({word.substr(1)});
    } else if (word.starts_with('-')) {  // The rest are the compiler's inputs.
      options.push_back({word});
    }
  }
  return options;
}

std::optional<Language> LanguageFor(const Unit& unit, const std::vector<Option>& options) {
  std::optional<Language> language = LanguageOf(unit.file.native());
  if (language == Language::kIr) return language;
  if (language && unit.cxx_driver) language = Language::kCxx;
  for (const auto& [name, value] : options) {
    if (name != "-x" || value == "none") continue;
    language = std::nullopt;
    if (value == "c") language = Language::kC;
    if (value == "c++") language = Language::kCxx;
  }
  return language;
}

// The triple in a cross compiler's name, as in "aarch64-linux-gnu-gcc-12", or "".
std::string TripleOf(const std::string& compiler) {
  if (compiler == "emcc" || compiler == "em++") return "wasm32-unknown-emscripten";
  for (const std::string_view tool : {"-gcc", "-g++", "-clang", "-cc", "-c++"}) {
    const std::string triple = compiler.substr(0, compiler.rfind(tool));
    if (triple == compiler) continue;
    // Wrappers such as musl-gcc and afl-clang name no target.
    const bool names_target =
        std::ranges::any_of(kArchitectures, [&](auto each) { return triple.starts_with(each); });
    return names_target ? triple : "";
  }
  return "";
}

// Puts the unit's target among the flags, where it is not this machine.
void AddTarget(const Unit& unit, const std::vector<Option>& options, Recipe& recipe) {
  std::string target = TripleOf(unit.compiler);
  std::string cause = unit.compiler;
  for (const auto& [name, value] : options) {
    if (name == "-target " || name.starts_with("--target=")) {
      target = name == "-target " ? value : name.substr(name.find('=') + 1);
      cause = name + value;
    }
    if (std::ranges::count(kOtherTargets, name) > 0) recipe.foreign = name;
    if (name == "-arch " && value != "x86_64") recipe.foreign = name + value;
  }
  if (target.empty() && TargetOf(recipe.flags) == "arm-none-eabi") target = "arm-none-eabi";
  for (const char* flag : {"-mthumb", "-marm"}) {
    if (target.empty() && std::ranges::count(recipe.flags, flag) > 0) recipe.foreign = flag;
  }
  const auto is_named = [&](auto each) { return unit.compiler.starts_with(each); };
  if (target.empty() && std::ranges::any_of(kForeignCompilers, is_named)) recipe.foreign = cause;
  if (target.starts_with("riscv")) {  // One compiler serves both widths.
    const std::string implied = TargetOf(recipe.flags);
    const size_t width = target.find('-');
    if (implied.starts_with("riscv"))
      target.replace(0, width, implied.substr(0, implied.find('-')));
  }
  if (IsHostTarget(target)) return;
  // On a bare Arm board, GCC makes each enum as small as it can be. A later flag may undo this.
  if (target == "arm-none-eabi" && unit.compiler.starts_with("arm-none-eabi-g"))
    recipe.flags.insert(recipe.flags.begin(), "-fshort-enums");
  recipe.target_cause = cause;
  recipe.flags.push_back("--target=" + target);
}

// The headers of another target's --sysroot take the place of those that optgym has for it.
void UseSysroot(const Unit& unit, const std::vector<Option>& options, Recipe& recipe) {
  const std::string target = TargetOf(recipe.flags);
  const auto names_it = [](const Option& each) { return each.name.starts_with("--sysroot"); };
  const auto given = std::find_if(options.rbegin(), options.rend(), names_it);
  if (given == options.rend() || IsHostTarget(target)) return;
  const std::string word = given->name + given->value;
  const fs::path root = RealPath(unit.directory / word.substr(word.find_first_of("= ") + 1));
  for (const fs::path& folder : {root / "usr/include" / target, root / "usr/include",
                                 root / "include" / target, root / "include"}) {
    if (IsFolder(folder)) recipe.includes.push_back({"-idirafter", folder});
  }
  recipe.flags.emplace_back("-nostdlibinc");
  std::erase(recipe.dropped, word);
}

Recipe::Include IncludeOf(const Option& option, const fs::path& directory) {
  const fs::path path = RealPath(directory / option.value);
  if (option.name == "-include") return {option.name, IsFile(path) ? path : fs::path(option.value)};
  // Ahead of the toolchain's, this machine's C headers would serve every target.
  if (std::ranges::count(SystemIncludeFolders(), path) > 0) return {"-idirafter", path};
  return {option.name, path};
}

}  // namespace

const std::vector<fs::path>& SystemIncludeFolders() {
  static const std::vector<fs::path> folders = {"/usr/local/include",
                                                "/usr/include/x86_64-linux-gnu", "/usr/include"};
  return folders;
}

Recipe RecipeOf(const Unit& unit) {
  const std::vector<Option> options = OptionsOf(unit.words);
  Recipe recipe{.language = LanguageFor(unit, options)};
  for (const Option& option : options) {
    const std::string& name = option.name;
    if (name == "-x" || name == "-target " || name.starts_with("--target=") ||
        std::ranges::count(kOutput, name) > 0)
      continue;
    // One list of flags may serve both languages.
    if (name.starts_with("-std=") &&
        absl::StrContains(name, "++") != (recipe.language == Language::kCxx)) {
      continue;
    }
    if (std::ranges::count(kJoinable, name) > 0 && (name == "-I" || name.starts_with("-i"))) {
      recipe.includes.push_back(IncludeOf(option, unit.directory));
    } else if (const auto read = ReadCompilerFlags({name + option.value});
               read.ok() && std::ranges::count(kOnlyGccs, name) == 0) {
      std::ranges::copy(read->compile, std::back_inserter(recipe.flags));
      std::ranges::copy(read->libraries, std::back_inserter(recipe.libraries));
    } else {
      recipe.dropped.push_back(name + option.value);
    }
  }
  AddTarget(unit, options, recipe);
  UseSysroot(unit, options, recipe);
  // The toolchain's -isystem comes first, and its libraries would hide a project's own copies.
  const auto system = std::ranges::stable_partition(
      recipe.includes, [](const Recipe::Include& each) { return each.option != "-isystem"; });
  for (Recipe::Include& each : system) each.option = "-I";
  return recipe;
}

}  // namespace optgym
