#include "client/cc/clang_command.h"

#include <algorithm>
#include <array>

#include "absl/strings/match.h"
#include "service/base/files/paths.h"
#include "service/env/program.h"
#include "service/sandbox/installation.h"

namespace optgym {
namespace {

constexpr std::array kStopsEarly = {"-c", "-S", "-E", "-M", "-MM", "-fsyntax-only"};
// Parts of the paths that autoconf, CMake and Meson give to their tests.
constexpr std::array kSignsOfProbes = {
    "/conftest.",    "/CMakeFiles/CMakeTmp/", "/CMakeFiles/CMakeScratch/",
    "/CompilerIdC/", "/CompilerIdCXX/",       "/meson-private/"};
// Without the second, C++'s headers are named through the link /lib and then "..". CMake shortens
// that to a path that is not there, and so builds the file again each time.
constexpr std::array kSystemFlags = {"--sysroot=/", "--gcc-toolchain=/usr"};
constexpr const char* kSystemLinker = "/usr/bin/ld";

// Keeps clang from warning of those that a command has no use for.
std::vector<std::string> Quietly(std::vector<std::string> flags) {
  flags.insert(flags.begin(), "--start-no-unused-arguments");
  flags.emplace_back("--end-no-unused-arguments");
  return flags;
}

}  // namespace

bool ClangArguments::Has(std::string_view flag) const {
  return std::ranges::count(words, flag) > 0;
}

bool ClangArguments::Links() const {
  return std::ranges::none_of(kStopsEarly, [&](const char* flag) { return Has(flag); });
}

bool ClangArguments::IsProbe() const {
  bool has_input = false;
  for (const std::string& word : words) {
    if (word.starts_with('-') || !IsFile(word)) continue;
    has_input = true;
    const std::string path = RealPath(word);
    if (std::ranges::any_of(kSignsOfProbes,
                            [&](auto sign) { return absl::StrContains(path, sign); }))
      return true;
  }
  return !has_input;
}

ClangArguments ClangArguments::With(const BuildChoices& choices, const fs::path& source,
                                    const fs::path& folder) const {
  std::vector<std::string> flags = choices.CompileFlags(source, folder);
  if (Has("-S")) std::erase(flags, "-flto=full");  // The build wants to read assembly code.
  if (Links()) {
    for (const std::string& flag : choices.LinkFlags()) {
      // A partial link can neither drop nor fold.
      if (!Has("-r") || !(flag.starts_with("-Wl,--gc") || flag.starts_with("-Wl,--icf")))
        flags.push_back(flag);
    }
  }
  if (flags.empty()) return *this;
  flags = Quietly(std::move(flags));
  ClangArguments with = *this;
  with.words.insert(std::ranges::find(with.words, "--"), flags.begin(), flags.end());
  return with;
}

std::vector<std::string> ClangArguments::Command(bool cxx) const {
  std::string target;
  bool has_sysroot = false;
  bool has_linker = false;
  bool lto = false;
  for (size_t i = 0; i < words.size(); ++i) {
    const std::string& word = words[i];
    if (word.starts_with("--target=")) target = word.substr(word.find('=') + 1);
    if (word == "-target" && i + 1 < words.size()) target = words[i + 1];
    has_sysroot |= word.starts_with("--sysroot");
    has_linker |=
        word.starts_with("-fuse-ld=") || word.starts_with("--ld-path=") || word.starts_with("-B");
    if (word.starts_with("-flto") || word == "-fno-lto") lto = word != "-fno-lto";
  }
  std::vector<std::string> command = {
      Installation::OfThisProgram().Tool(cxx ? "clang++" : "clang")};
  const bool of_system = !absl::StrContains(target, "-conda-") && IsFile("/usr/include/stdio.h");
  if (of_system) command.emplace_back("--no-default-config");
  if (of_system && !has_sysroot && (target.empty() || absl::StrContains(target, "-linux")))
    command.insert(command.end(), kSystemFlags.begin(), kSystemFlags.end());
  // The toolchain has no plug-in for GNU ld, and that links only for this machine.
  const bool needs_lld = lto || !IsHostTarget(target);
  if (Links() && !has_linker && (needs_lld || (of_system && IsFile(kSystemLinker)))) {
    std::ranges::copy(
        Quietly({needs_lld ? "-fuse-ld=lld" : std::string("--ld-path=") + kSystemLinker}),
        std::back_inserter(command));
  }
  command.insert(command.end(), words.begin(), words.end());
  return command;
}

}  // namespace optgym
